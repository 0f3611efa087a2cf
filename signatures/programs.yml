# What picket knows of common programs. `programs:` in the configuration adds to these lists. Regular
# expressions for names and commands must match the whole text.

# One binary that acts as the program it is called by.
multicall: [busybox, toybox, coreutils]

# The dynamic loader, run by hand, runs the program in its arguments.
loader:
  executable: 'ld(-linux[\w-]*|-musl-\w+|-[\d.]+)?\.so[.\d]*'
  take_value: [--library-path, --preload, --audit, --argv0, --inhibit-rpath, --glibc-hwcaps-prepend, --glibc-hwcaps-mask]
  run_nothing: [--list, --verify, --list-tunables, --list-diagnostics, --help, --version]

# How to find the script, module or code in an interpreter's arguments.
interpreters:
  - kind: python
    executable: '(?:platform-)?(?:python|pypy)[0-9.]*[dmt]?'
    code: [-c]
    module: [-m]
    take_value: [-W, -X, --check-hash-based-pycs]
    imports: [.py, .pyc, .so]
    import_statement: '(?m)^[ \t]*(?:from|import(?:[\w ]+,)*) *'
    function_start: '(?m)^(?:async )?def '
    folder_main: __main__.py
    # Each of these in a script adds its word to `script_steps`. Where two fit, the first counts.
    steps:
      keeps_pickle: '=\s*\w*[pP]ickle\.dumps\('
      keeps_base64_pickle: '64encode\(\w*[pP]ickle\.dumps\('
      encodes: 'dumps\('
      prints_base64: '(?:\bprint|stdout\.write)\((?:\w+\.)?\w*64encode\('
      prints_bytes: ['stdout\.buffer\.write\(', 'os\.write\(1,']
      prints_text: ['stdout\.write\(', '\bprint\(\w+[.)]']
      writes_file: 'write\('
  - kind: shell
    executable: '(?:ba|da|a|z|k|mk|rba|fi|t?c)?sh(?:93|-static)?'
    code: [-c]
    code_is_operand: true
    take_value: [-o, -O, --rcfile, --init-file]
    read_input: [-s]
  - kind: node
    executable: 'node(?:js)?(?:-?[0-9]+)?'
    code: [-e, -p, --eval, --print]
    code_is_operand: true
    preload: [-r, --require, --import, --loader, --experimental-loader]
    take_value: [-C, --conditions, --env-file, --input-type, --title]
    imports: [.js, .mjs, .cjs]
  - kind: bun
    executable: 'bun(?:\.exe)?'
    commands: [run]
    code: [-e, -p, --eval, --print]
    preload: [-r, --preload, --require, --import]
    take_value: [--cwd, --env-file, --port]
    imports: [.js, .mjs, .cjs, .ts]
  - kind: deno
    executable: deno
    commands: [run, eval]
    code: [eval]
    code_is_operand: true
    preload: [--preload, --import]
    take_value: [-c, --config, --import-map, --cert]
    imports: [.js, .mjs, .cjs, .ts]

# Only root can put a program here, so its name can be believed.
system_folders: [/usr/, /bin/, /sbin/, /lib/, /opt/, /snap/, /nix/store/]

# What Python's own library starts, in any agent. Profiles add helpers of this form.
helpers:
  - {programs: [uname], command: 'uname -p'}
  - {programs: [ldconfig], command: '(?:/bin/sh )?/sbin/ldconfig -p', starts: [ldconfig.real]}

# A launcher only starts another program, and a tool run is judged by that one. A copy elsewhere, or
# one whose arguments match `without_program`, is a tool like any other.
launcher_folders: [/usr/bin, /bin, /usr/sbin, /sbin, /usr/lib/cargo/bin, /usr/lib/cargo/bin/coreutils]
launchers:
  - name: env
    without_program: '(?: (?:-[iv0]*[uC] ?\S+|--(?:unset|chdir) \S+|-[iv0]*|--(?:[^s\s]\S*)?|[^-\s]\S*=\S*))*'
  - name: nice
    without_program: '(?: -\S+| \d+)*'
  - {name: bwrap}
  - {name: unshare}
  - {name: setpriv, without_program: '(?: -\S+)*'}
  - {name: nsenter}
  - &sudo {name: sudo, without_program: '(?: -[lvkKVn]+| --(?:list|validate|version))*'}
  - {<<: *sudo, name: sudo.ws}
  - {<<: *sudo, name: sudo-rs}
  - {name: timeout}

# These stop themselves when their child stops, so protection never holds a child of theirs.
mirror_stops: [sudo, sudo.ws, sudo-rs, nsenter, unshare, su, runuser, script]

# ps reads every environ file. Protection lets it only while a tool has changed none of these.
ps_variables: ['LD_*', 'PS_*', CMD_ENV, I_WANT_A_BROKEN_PS, GCONV_PATH, GLIBC_TUNABLES]

# A shell's commands that list all its variables.
variable_listings: [set, 'export(?: -p| --)*', '(?:declare|typeset)(?: -[gpx]+| --)*']

# The options that name the file that a downloader saves, and its folder. `remote_name` takes the
# name from the URL, as one without that key always does.
downloaders:
  - {name: curl, output: [-o, --output], folder: [--output-dir], remote_name: [-O, --remote-name, --remote-name-all]}
  - {name: wget, output: [-O, --output-document], folder: [-P, --directory-prefix]}

# With only these options, and none of these variables, a search prints no line that doesn't match.
searches:
  - &grep
    name: grep
    pattern: [-e, --regexp]
    ignore_case: [-i, --ignore-case]
    fixed: [-F, --fixed-strings]
    extended: [-E, --extended-regexp]
    prints_no_line: [-l, -c, -q, --files-with-matches, --files-without-match, --count, --quiet]
    switches: [-r, -R, -n, -H, -h, -I, -s, -w, -x, -o, -a, -b, -G, -Z, --recursive, --line-number, --with-filename,
               --no-filename, --no-messages, --word-regexp, --only-matching, --null, --color, --colour,
               --line-buffered, --binary-files]
    take_value: [-m, --max-count, --include, --exclude, --exclude-dir]
    variables: [LD_PRELOAD, LD_LIBRARY_PATH, LD_AUDIT, POSIXLY_CORRECT, GREP_OPTIONS, RIPGREP_CONFIG_PATH]
  - <<: *grep
    name: rg
    extended: []
    ignore_case: [-i, -S, --ignore-case, --smart-case]
    switches: [-n, -N, -H, -I, -s, -w, -x, -o, -a, -u, -L, '-.', '-0', --hidden, --no-ignore, --no-ignore-vcs, --follow,
               --line-number, --with-filename, --no-heading, --no-messages, --no-config, --word-regexp, --column,
               --only-matching, --case-sensitive, --null, --json, --vimgrep, --no-follow, --no-follow-any]
    take_value: [-g, -t, -T, -m, -M, -j, --glob, --iglob, --type, --type-not, --max-count, --max-columns, --max-depth,
                 --max-filesize, --threads, --color, --sort, --sortr, --field-match-separator]

# An agent's own executable, run with one of these after its options, is a worker. They allow only
# numbers and plain literals, so that model code can't ride along. What follows -c's code is data.
workers:
  - '-c from (?:multiprocess(?:ing)?|billiard)\.spawn import spawn_main; spawn_main\((?:\w+=\d+(?:, )?)+\)'
  - '-c (?:import sys; )?from (?:multiprocess(?:ing)?|billiard)\.forkserver import main; main\((?:''[^''\\\n]*''|[\d ,:*\[\]{}]|None|sys_argv=sys\.argv\[1:\]|\w+_(?:fd|r)=)*\)'
  - '-c from (?:multiprocess(?:ing)?|billiard|(?:joblib\.externals\.)?loky\.backend)\.(?:resource|semaphore)_tracker import main; ?main\(\d+(?:, (?:True|False))?\)'
  - '-m (?:joblib\.externals\.)?loky\.backend\.popen_loky_posix --process-name [\w:-]+ --pipe \d+'
  - '\S*/ray/_private/workers/(?:default|setup)_worker\.py(?: \S+)*'
  - '\S*/torch/_inductor/compile_worker/__main__\.py(?: --\S+)*'
  - '-m torch\._inductor\.compile_worker(?: --\S+)*'

# Programs that open an agent's package without being an agent.
not_agents: [pip, 'pip[0-9]*', __pip-runner__.py, uv, poetry, pipx, pdm, conda, setup.py, build, wheel, ensurepip,
             compileall, py_compile, py3compile, pydoc, 'pydoc[0-9]*', pylint, flake8, pyflakes, pycodestyle, mypy,
             dmypy, pyright, black, isort, ruff, bandit, semgrep, pysemgrep, pip-audit, pylsp, jedi-language-server,
             ranger, npm, npm-cli.js, npx, npx-cli.js, yarn, yarn.js, pnpm, pnpm.cjs, eslint, eslint.js, prettier,
             tsc, tsc.js, tsserver.js, langserver.index.js]

# With shells and launchers: what an audited root may be when the real agent is below it.
wrappers: [uv, uvx, poetry, pipenv, pdm, conda, npm, npm-cli.js, npx, npx-cli.js, yarn, pnpm, make, tini, dumb-init,
           supervisord, su, runuser]

# The names of cgroups that Docker, containerd, CRI-O and Podman make. The group is the id.
container_cgroups: '(?:.*[-:])?([0-9a-f]{64})(?:\.scope)?'
pod_cgroups: 'pod([0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12})'
# conmon watches a container from the host.
not_containers: ['*-conmon-*']
# Under cgroupfs, this path is a pod of Podman's, and its containers are below it.
podman_pod_cgroups: '.*/libpod_parent/[0-9a-f]{64}'
# A runtime's own cgroup, below which it puts a container whose path is relative.
runtime_cgroups: '(?:/system\.slice/(?:containerd|docker|k3s|k3s-agent|rke2-server|rke2-agent)\.service)?'

# Where runtimes keep a folder for each container: containerd, also under Docker; then CRI-O and Podman.
containerd_folders:
  - /run/containerd/io.containerd.runtime.v2.task/k8s.io
  - /run/containerd/io.containerd.runtime.v2.task/moby
  - /run/docker/containerd/daemon/io.containerd.runtime.v2.task/moby
  - /run/k3s/containerd/io.containerd.runtime.v2.task/k8s.io
storage_folders:
  - /run/containers/storage/overlay-containers
  - /var/lib/containers/storage/overlay-containers
  - /run/containers/storage/vfs-containers
  - /var/lib/containers/storage/vfs-containers
