version: "2"
run:
  build-tags: [ci, real, desktop, wine, migrated_fynedo]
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
        taskpane-parts:
          files: ["${base-path}/app/taskpane/*/**"]
          deny: [{pkg: drover/app/taskpane$, desc: a tab or other part of the task pane must not see its frame}]
          list-mode: lax
        taskpane-shared:
          files:
            - ${base-path}/app/taskpane/offer/**
            - ${base-path}/app/taskpane/banner/**
            - ${base-path}/app/taskpane/tab/**
            - ${base-path}/app/taskpane/current/**
          deny: [{pkg: drover/app/taskpane/, desc: what the tabs share must not depend on a tab or on the steps}]
          allow: [drover/app/taskpane/offer$, drover/app/taskpane/banner$, drover/app/taskpane/tab$]
          list-mode: lax
        convoy:
          files: ["${base-path}/convoy/**", "!$test"]
          deny:
            - {pkg: drover/app, desc: the engine knows nothing of the window}
            - {pkg: drover/cmd, desc: the engine knows nothing of its commands}
            - {pkg: drover/tests, desc: only tests may import tests}
            - {pkg: drover/convoy/internal/enginetest, desc: only tests may import their fixture}
            - {pkg: fyne.io, desc: only app may use Fyne}
          list-mode: lax
        # The rows of the services in docs/architecture.md. Each may import only the rows before it.
        services-0:
          files: ["**/convoy/internal/folders/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          list-mode: lax
        services-1:
          files: ["**/convoy/internal/ledger/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$]
          list-mode: lax
        services-2:
          files: ["**/convoy/internal/queue/**", "**/convoy/internal/turns/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$]
          list-mode: lax
        services-3:
          files: ["**/convoy/internal/taskenv/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$]
          list-mode: lax
        services-4:
          files: ["**/convoy/internal/roster/**", "**/convoy/internal/connections/**", "**/convoy/internal/agy/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$]
          list-mode: lax
        services-5:
          files: ["**/convoy/internal/projects/**", "**/convoy/internal/guard/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$]
          list-mode: lax
        services-6:
          files: ["**/convoy/internal/workspace/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$]
          list-mode: lax
        services-7:
          files: ["**/convoy/internal/reviews/**", "**/convoy/internal/terminals/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$, drover/convoy/internal/workspace$]
          list-mode: lax
        services-8:
          files: ["**/convoy/internal/checks/**", "**/convoy/internal/tasks/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$, drover/convoy/internal/workspace$, drover/convoy/internal/reviews$, drover/convoy/internal/terminals$]
          list-mode: lax
        services-9:
          files: ["**/convoy/internal/asking/**", "**/convoy/internal/land/**", "**/convoy/internal/unblock/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$, drover/convoy/internal/workspace$, drover/convoy/internal/reviews$, drover/convoy/internal/terminals$, drover/convoy/internal/checks$, drover/convoy/internal/tasks$]
          list-mode: lax
        services-10:
          files: ["**/convoy/internal/subtasks/**", "**/convoy/internal/convoys/**", "**/convoy/internal/rehearsals/**", "**/convoy/internal/batches/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$, drover/convoy/internal/workspace$, drover/convoy/internal/reviews$, drover/convoy/internal/terminals$, drover/convoy/internal/checks$, drover/convoy/internal/tasks$, drover/convoy/internal/asking$, drover/convoy/internal/land$]
          list-mode: lax
        services-11:
          files: ["**/convoy/internal/tools/**", "**/convoy/internal/schedules/**", "**/convoy/internal/digests/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$, drover/convoy/internal/workspace$, drover/convoy/internal/reviews$, drover/convoy/internal/terminals$, drover/convoy/internal/checks$, drover/convoy/internal/tasks$, drover/convoy/internal/asking$, drover/convoy/internal/land$, drover/convoy/internal/subtasks$, drover/convoy/internal/convoys$, drover/convoy/internal/rehearsals$, drover/convoy/internal/batches$]
          list-mode: lax
        services-12:
          files: ["**/convoy/internal/attempt/**", "**/convoy/internal/night/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$, drover/convoy/internal/workspace$, drover/convoy/internal/reviews$, drover/convoy/internal/terminals$, drover/convoy/internal/checks$, drover/convoy/internal/tasks$, drover/convoy/internal/asking$, drover/convoy/internal/land$, drover/convoy/internal/subtasks$, drover/convoy/internal/convoys$, drover/convoy/internal/rehearsals$, drover/convoy/internal/tools$, drover/convoy/internal/schedules$]
          list-mode: lax
        services-13:
          files: ["**/convoy/internal/opinions/**", "**/convoy/internal/webhooks/**", "!$test"]
          deny: [{pkg: drover/convoy/internal/, desc: a service may import only those in earlier rows}, {pkg: drover/convoy$, desc: a service never holds the engine}]
          allow: [drover/convoy/internal/folders$, drover/convoy/internal/ledger$, drover/convoy/internal/queue$, drover/convoy/internal/turns$, drover/convoy/internal/taskenv$, drover/convoy/internal/roster$, drover/convoy/internal/connections$, drover/convoy/internal/agy$, drover/convoy/internal/projects$, drover/convoy/internal/guard$, drover/convoy/internal/workspace$, drover/convoy/internal/reviews$, drover/convoy/internal/terminals$, drover/convoy/internal/checks$, drover/convoy/internal/tasks$, drover/convoy/internal/asking$, drover/convoy/internal/land$, drover/convoy/internal/subtasks$, drover/convoy/internal/convoys$, drover/convoy/internal/rehearsals$, drover/convoy/internal/tools$, drover/convoy/internal/schedules$, drover/convoy/internal/attempt$, drover/convoy/internal/night$]
          list-mode: lax
        agents:
          files: ["${base-path}/agents/**", "!$test"]
          deny: [{pkg: drover/, desc: agents may import only convoy/task and convoy/lazy}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/agents, drover/convoy/lazy$, drover/convoy/task$]
          list-mode: lax
        availability:
          files: ["${base-path}/availability/**", "!$test"]
          deny: [{pkg: drover/, desc: availability may import only agents and convoy/task}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/agents, drover/availability, drover/convoy/task$]
          list-mode: lax
        worktree:
          files: ["${base-path}/worktree/**", "!$test"]
          deny: [{pkg: drover/, desc: worktree may import only convoy/task and convoy/lazy}, {pkg: fyne.io, desc: only app may use Fyne}]
          allow: [drover/worktree, drover/convoy/lazy$, drover/convoy/task$]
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
