# What picket knows of common programs. Regular expressions must match the whole text.

# One binary that acts as the program it is called by.
multicall: [busybox, toybox, coreutils]

# How to find the script, module or code in an interpreter's arguments.
interpreters:
  - kind: python
    executable: '(?:platform-)?(?:python|pypy)[0-9.]*[dmt]?'
    code: [-c]
    module: [-m]
    take_value: [-W, -X, --check-hash-based-pycs]
    imports: [.py, .pyc, .so]
  - kind: shell
    executable: '(?:ba|da|a|z|k|mk|rba)?sh(?:93|-static)?'
    code: [-c]
    code_is_operand: true
    take_value: [-o, -O, --rcfile, --init-file]
    read_input: [-s]
  - kind: node
    executable: 'node(?:js)?(?:-?[0-9]+)?'
    code: [-e, -p, --eval, --print]
    code_is_operand: true
    take_value: [-r, -C, --require, --import, --loader, --experimental-loader, --conditions, --env-file,
                 --input-type, --title]
    imports: [.js, .mjs, .cjs]

# A launcher only starts another program, and a tool run is judged by that one. A copy elsewhere, or
# one whose arguments match `without_program`, is a tool like any other.
launcher_folders: [/usr/bin, /bin, /usr/sbin, /sbin, /usr/lib/cargo/bin/coreutils]
launchers:
  - name: env
    without_program: '(?: (?:-[iv0]*[uC] ?\S+|--(?:unset|chdir) \S+|-[iv0]*|--(?:[^s\s]\S*)?|[^-\s]\S*=\S*))*'
  - name: nice
    without_program: '(?: -\S+| \d+)*'
  - {name: bwrap}
  - {name: unshare}
  - {name: setpriv, without_program: '(?: -\S+)*'}
  - {name: nsenter}
  - {name: sudo, without_program: '(?: -[lvkKVn]+| --(?:list|validate|version))*'}
  - {name: timeout}

# An agent's own executable, run with one of these after its options, is a worker. They allow only
# numbers and plain literals, so that model code can't ride along.
workers:
  - '-c from (?:multiprocess(?:ing)?|billiard)\.spawn import spawn_main; spawn_main\((?:\w+=\d+(?:, )?)+\) --(?:multiprocessing|billiard)-fork'
  - '-c (?:import sys; )?from (?:multiprocess(?:ing)?|billiard)\.forkserver import main; main\((?:''[^''\\\n]*''|[\d ,:*\[\]{}]|None|sys_argv=sys\.argv\[1:\])*\)(?: [\w./=:-]+)*'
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
