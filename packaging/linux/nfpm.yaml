# packaging/linux/build.sh sets the variables.
name: drover
version: ${VERSION}
release: 1
arch: ${ARCH}
section: devel
priority: optional
maintainer: ${MAINTAINER}
license: MIT
description: |-
  Run coding agents in Git worktrees, and review their work
  Drover runs the coding-agent command lines that you already have, many tasks
  at once, each in its own Git worktree. It has a window and a command line.
contents:
  - {src: "${TREE}/bin/*", dst: /usr/bin/, expand: true}
  - {src: "${TREE}/share/applications/*", dst: /usr/share/applications/, expand: true}
  - {src: "${TREE}/share/metainfo/*", dst: /usr/share/metainfo/, expand: true}
  - {src: "${TREE}/share/icons", dst: /usr/share/icons, type: tree, expand: true}
  - {src: "${TREE}/share/bash-completion", dst: /usr/share/bash-completion, type: tree, expand: true}
  - {src: "${TREE}/share/fish", dst: /usr/share/fish, type: tree, expand: true}
  - {dst: /usr/share/doc/drover, type: dir}
  - {src: "${TREE}/share/doc/drover/THIRD-PARTY-NOTICES.txt", dst: /usr/share/doc/drover/, expand: true}
  - {packager: deb, src: "${TREE}/share/zsh/site-functions/_drover", dst: /usr/share/zsh/vendor-completions/, expand: true}
  - {packager: deb, src: "${TREE}/share/doc/drover/LICENSE.txt", dst: /usr/share/doc/drover/copyright, expand: true}
  - {packager: deb, src: "${WORK}/changelog.Debian.gz", dst: /usr/share/doc/drover/, expand: true}
  - {packager: deb, src: packaging/linux/lintian-overrides, dst: /usr/share/lintian/overrides/drover, file_info: {mode: 0644}}
  - {packager: deb, src: packaging/linux/apparmor-profile, dst: /usr/share/drover/apparmor-profile, file_info: {mode: 0644}}
  - {packager: rpm, src: "${TREE}/share/zsh", dst: /usr/share/zsh, type: tree, expand: true}
  - {packager: rpm, src: "${TREE}/share/doc/drover/LICENSE.txt", dst: /usr/share/doc/drover/LICENSE.txt, type: license, expand: true}
# GLFW opens most of the X libraries at run time, so no tool would find them in the program.
overrides:
  deb:
    scripts:
      postinstall: packaging/linux/postinst
      postremove: packaging/linux/postrm
    depends:
      - git (>= 1:2.38)
      - libc6 (>= ${GLIBC})
      - libgl1
      - libx11-6
      - libx11-xcb1
      - libxcursor1
      - libxi6
      - libxinerama1
      - libxrandr2
      - libxrender1
      - libxxf86vm1
    recommends: [ca-certificates, xdg-utils, zenity]
    suggests: [chromium, gh, git-lfs, gnome-keyring, tmux]
  rpm:
    # By file name, because the packages' names differ between distributions.
    depends:
      - git-core >= 2.38
      - libc.so.6(GLIBC_${GLIBC})(64bit)
      - libGL.so.1()(64bit)
      - libX11.so.6()(64bit)
      - libX11-xcb.so.1()(64bit)
      - libXcursor.so.1()(64bit)
      - libXi.so.6()(64bit)
      - libXinerama.so.1()(64bit)
      - libXrandr.so.2()(64bit)
      - libXrender.so.1()(64bit)
      - libXxf86vm.so.1()(64bit)
    recommends: [ca-certificates, xdg-utils, zenity]
    suggests: [chromium, gh, git-lfs, gnome-keyring, tmux]
rpm:
  # Or the builder's host name would be published.
  buildhost: localhost
