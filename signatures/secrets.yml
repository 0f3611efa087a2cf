# What counts as a secret. `secrets:` in the configuration adds entries of this form, and
# docs/secrets.md describes it. Names ignore case, and may start or end with *.

# Model providers
- provider: Anthropic
  names: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN]
  values: ['sk-ant-[\w-]{8,}']
- provider: OpenRouter
  names: [OPENROUTER_API_KEY]
  values: ['sk-or-v1-\w{16,}']
- provider: Letta
  names: [LETTA_API_KEY, LETTA_SERVER_PASSWORD, LETTA_ENCRYPTION_KEY]
  values: ['sk-let-[\w=+/-]{16,}']
- provider: OpenAI
  names: [OPENAI_API_KEY, OPENAI_ADMIN_KEY, CODEX_API_KEY]
  values: ['sk-(?:proj|svcacct|admin)-[\w-]{8,}', 'sk-[A-Za-z0-9]{20,}']
- provider: Google
  names: [GOOGLE_API_KEY, GEMINI_API_KEY, GOOGLE_CLIENT_SECRET, GOOGLE_OAUTH_ACCESS_TOKEN]
  values: ['AIza[\w-]{30,}', 'ya29\.[\w.-]{20,}']
- provider: Hugging Face
  names: [HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HUGGINGFACEHUB_API_TOKEN]
  values: ['hf_[A-Za-z0-9]{24,}']
- {provider: Groq, names: [GROQ_API_KEY], values: ['gsk_[A-Za-z0-9]{20,}']}
- {provider: xAI, names: [XAI_API_KEY], values: ['xai-[A-Za-z0-9]{20,}']}
- {provider: Replicate, names: [REPLICATE_API_TOKEN], values: ['r8_[A-Za-z0-9]{20,}']}
- {provider: Perplexity, names: [PERPLEXITY_API_KEY], values: ['pplx-[A-Za-z0-9]{20,}']}
- {provider: Mistral, names: [MISTRAL_API_KEY]}
- {provider: Cohere, names: [COHERE_API_KEY, CO_API_KEY]}
- {provider: DeepSeek, names: [DEEPSEEK_API_KEY]}
- {provider: Together, names: [TOGETHER_API_KEY]}

# Services that agents call
- {provider: LangSmith, names: [LANGSMITH_API_KEY, LANGCHAIN_API_KEY], values: ['lsv2_\w{20,}']}
- {provider: Tavily, names: [TAVILY_API_KEY], values: ['tvly-[\w-]{20,}']}
- {provider: E2B, names: [E2B_API_KEY]}
- {provider: Modal, names: [MODAL_TOKEN_SECRET]}
- {provider: Pinecone, names: [PINECONE_API_KEY]}
- {provider: Supabase, names: [SUPABASE_SERVICE_ROLE_KEY, SUPABASE_SERVICE_KEY]}
- {provider: Stripe, names: [STRIPE_SECRET_KEY, STRIPE_API_KEY], values: ['[sr]k_(?:live|test)_\w{16,}']}
- provider: Slack
  names: [SLACK_BOT_TOKEN, SLACK_APP_TOKEN, SLACK_TOKEN, SLACK_SIGNING_SECRET, SLACK_WEBHOOK_URL]
  values: ['xox[abeprs]-[\w-]{10,}']

# Clouds
- {provider: AWS, names: [AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AWS_BEARER_TOKEN_BEDROCK]}
- provider: Azure
  names: [AZURE_API_KEY, AZURE_OPENAI_API_KEY, AZURE_OPENAI_KEY, AZURE_CLIENT_SECRET, ARM_CLIENT_SECRET,
          AZURE_STORAGE_KEY, AZURE_STORAGE_CONNECTION_STRING]
- {provider: Cloudflare, names: [CLOUDFLARE_API_TOKEN, CLOUDFLARE_API_KEY]}
- {provider: DigitalOcean, names: [DIGITALOCEAN_TOKEN], values: ['do[opr]_v1_\w{20,}']}
- {provider: Vault, names: [VAULT_TOKEN], values: ['hvs\.[\w-]{20,}']}

# Code hosts and registries
- provider: GitHub
  names: [GITHUB_TOKEN, GH_TOKEN, GITHUB_PAT, GITHUB_PERSONAL_ACCESS_TOKEN]
  values: ['gh[pousr]_[A-Za-z0-9]{16,}', 'github_pat_\w{20,}']
- {provider: GitLab, names: [GITLAB_TOKEN, CI_JOB_TOKEN], values: ['glpat-[\w-]{16,}']}
- {provider: npm, names: [NPM_TOKEN, NODE_AUTH_TOKEN], values: ['npm_[A-Za-z0-9]{36}']}
- {provider: PyPI, names: [PYPI_TOKEN, TWINE_PASSWORD, UV_PUBLISH_TOKEN], values: ['pypi-Ag[\w-]{30,}']}
- {provider: Docker, names: [DOCKER_PASSWORD, DOCKER_AUTH_CONFIG], values: ['dckr_pat_[\w-]{16,}']}

# Databases and brokers. A URI is a secret only if it holds a password.
- provider: PostgreSQL
  names: [PGPASSWORD, POSTGRES_PASSWORD, LETTA_PG_PASSWORD]
  schemes: [postgres, postgresql]
  port: 5432
- {provider: MySQL, names: [MYSQL_PWD, MYSQL_PASSWORD, MYSQL_ROOT_PASSWORD], schemes: [mysql, mariadb], port: 3306}
- {provider: Redis, names: [REDIS_PASSWORD, REDISCLI_AUTH], schemes: [redis, rediss], port: 6379}
- {provider: MongoDB, schemes: [mongodb], port: 27017}
- {provider: SQL Server, names: [MSSQL_SA_PASSWORD], schemes: [mssql, sqlserver], port: 1433}
- {provider: Neo4j, names: [NEO4J_PASSWORD], schemes: [neo4j, bolt], port: 7687}
- {provider: AMQP, schemes: [amqp], port: 5672}
- {provider: AMQP, schemes: [amqps], port: 5671}
- {provider: HTTP service, schemes: [http], port: 80}
- {provider: HTTP service, schemes: [https], port: 443}

- provider: Private key
  values: ['-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----[A-Za-z0-9+/=\s\\]*']

- provider: unknown
  names: ['*_API_KEY', '*_TOKEN', '*_SECRET', '*_SECRET_KEY', '*_PASSWORD', '*_PRIVATE_KEY',
          '*_APIKEY', '*_PASSWD', '*_PASSPHRASE', '*_SECRET_ACCESS_KEY', '*_AUTHTOKEN',
          API_KEY, TOKEN, SECRET, SECRET_KEY, PASSWORD, PRIVATE_KEY]

# These only look like secrets by name. A telling value still makes one a secret.
- ignore: [HF_HUB_DISABLE_IMPLICIT_TOKEN, '*_EOS_TOKEN', '*_BOS_TOKEN', '*_PAD_TOKEN', '*_UNK_TOKEN',
           '*_SEP_TOKEN', '*_STOP_TOKEN', EOS_TOKEN, BOS_TOKEN, PAD_TOKEN, UNK_TOKEN]

# Credential positions: what stands at {value}, or in the group, is masked however short it is.
- positions:
    - '(?i)(?:^|[\s"''])--?[\w.-]*(?:password|passwd|passphrase|secret|token|api-?key|secret-key|access-key)[ \t]+{value}'
    - '(?i)(?:password|passwd|passphrase|[_;]pwd|secret|token|(?:api|secret|access|private|account)[_-]?key)={value}'
    - '(?i)(?:password|passwd|passphrase|secret|token|(?:api|secret|access|private)[_-]?key)\\?["'']?[ \t]*[=:][ \t]*\\?["'']([^"''\n]+)'
    - '(?i)\bbearer[ \t]+([^\s"'']+)'
    - '(?i)\bauthorization\\?["'']?:[ \t]*\\?["'']?(?:basic|token|splunk|apikey)[ \t]+([^\s"'']+)'
    - '(?i)\b(?:x-)?(?:api-key|auth-token|private-token|vault-token):[ \t]*([^\s"'']+)'
    - '\bcurl\b[^\n]*?\s(?:-[a-zA-Z]*u ?|--(?:proxy-)?user[ =])["'']?[^\s:"'']*:([^\s"'']+)'
    - '\b(?:mysql|mariadb)[\w-]*(?: [^\n]*?)? -p{value}'
    - '\b(?:sshpass(?: [^\n]*?)?? -p ?|redis-cli(?: [^\n]*?)?? (?:-a|--pass) |docker login(?: [^\n]*?)?? -p ){value}'
