version: "2"
run:
  build-tags: [ci, real, desktop, wine]
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nilerr, noctx, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    staticcheck:
      # ST1005 wants lower-case errors; ours are sentences that users read.
      checks: [all, -ST1005]
    # The import column of docs/architecture.md.
    depguard:
      rules:
        model:
          files: ["**/convoy/task/**", "**/assets/**"]
          deny: [{pkg: drover/, desc: this package imports nothing of Drover's}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/convoy/task$]
          list-mode: lax
        api:
          files: ["**/convoy/api/**"]
          deny: [{pkg: drover/, desc: convoy/api may import only convoy/task}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/convoy/task$, drover/convoy/api$]
          list-mode: lax
        cli:
          files: ["${base-path}/cmd/internal/cli/*.go"]
          deny: [{pkg: drover/, desc: "cli is a client, and imports none of the packages below it"}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/availability$, drover/convoy/api$, drover/convoy/task$]
          list-mode: lax
        cli-topics:
          files: ["${base-path}/cmd/internal/cli/*/*.go"]
          deny: [{pkg: drover/, desc: "a topic is a client, and imports neither the engine nor another topic"}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow:
            - drover/cmd/internal/cli$
            - drover/cmd/internal/cli/describe$
            - drover/cmd/internal/cli/turns$
            - drover/availability$
            - drover/convoy/api$
            - drover/convoy/attach$
            - drover/convoy/schedule$
            - drover/convoy/task$
          list-mode: lax
        main:
          files: ["${base-path}/cmd/drover/*.go"]
          deny: [{pkg: drover/, desc: main only joins the packages of cmd/internal}]
          allow: [drover/cmd/internal/]
          list-mode: lax
        app:
          files: ["${base-path}/app/**", "!$test"]
          deny:
            - {pkg: drover/, desc: "app may import only convoy/api, convoy/task and assets"}
            - {pkg: os/exec, desc: app holds no process logic}
            - {pkg: github.com/go-git, desc: app holds no Git logic}
          allow: [drover/app, drover/assets, drover/convoy/api$, drover/convoy/task$]
          list-mode: lax
        convoy:
          files: ["${base-path}/convoy/**", "!$test"]
          deny:
            - {pkg: drover/app, desc: the engine knows nothing of the window}
            - {pkg: drover/cmd, desc: the engine knows nothing of its commands}
            - {pkg: drover/tests, desc: only tests may import tests}
            - {pkg: fyne.io, desc: only app may use Fyne}
          list-mode: lax
        agents:
          files: ["${base-path}/agents/**", "!$test"]
          deny: [{pkg: drover/, desc: agents may import only convoy/task}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/agents, drover/convoy/task$]
          list-mode: lax
        availability:
          files: ["${base-path}/availability/**", "!$test"]
          deny: [{pkg: drover/, desc: availability may import only agents and convoy/task}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/agents, drover/availability, drover/convoy/task$]
          list-mode: lax
        worktree:
          files: ["${base-path}/worktree/**", "!$test"]
          deny: [{pkg: drover/, desc: worktree may import only convoy/task}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/worktree, drover/convoy/task$]
          list-mode: lax
        store:
          files: ["${base-path}/store/**", "!$test"]
          deny: [{pkg: drover/, desc: store may import only convoy/task}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/store, drover/convoy/task$]
          list-mode: lax
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
