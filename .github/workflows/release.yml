# Builds each system's packages on that system. A tag also drafts a release; see docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    # The oldest image, because the packages need the glibc that they were built with.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: |
          version=$(go run ./packaging/generate version)
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "The tag is $GITHUB_REF_NAME, and api.Version is $version."; exit 1; }
      - run: make package PARTS="deb rpm tarball cli"
        env:
          MAINTAINER: ${{ vars.MAINTAINER }}
      - run: make test-installed PACKAGES=dist
      - uses: actions/upload-artifact@v4
        with: {name: linux, path: dist/drover*, if-no-files-found: error}

  windows:
    runs-on: windows-latest
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - uses: msys2/setup-msys2@v2
        with:
          msystem: MINGW64
          path-type: inherit
          install: make zip mingw-w64-x86_64-gcc mingw-w64-x86_64-nsis
      - run: make package PARTS=windows
        shell: msys2 {0}
      - name: Install, run the sample task and uninstall
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          Start-Process (Get-Item dist/*-setup.exe).FullName /S -Wait
          $folder = "$env:LOCALAPPDATA\Programs\Drover"
          & "$folder\drover.exe" demo
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path "$folder\drover.exe") { throw "The uninstaller left drover.exe." }
      - uses: actions/upload-artifact@v4
        with: {name: windows, path: dist/drover*, if-no-files-found: error}

  wine:
    needs: windows
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - uses: actions/download-artifact@v4
        with: {name: windows, path: dist}
      - run: make test-wine PACKAGES=dist

  macos:
    runs-on: macos-latest
    env:
      MACOS_IDENTITY: ${{ vars.MACOS_IDENTITY }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - name: Put the identity in a keychain
        if: env.MACOS_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          password=$(uuidgen)
          security create-keychain -p "$password" "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p "$password" "$keychain"
          security list-keychains -d user -s "$keychain"
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/identity.p12"
          security import "$RUNNER_TEMP/identity.p12" -k "$keychain" -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
          rm "$RUNNER_TEMP/identity.p12"
          security set-key-partition-list -S apple-tool:,apple: -s -k "$password" "$keychain" >/dev/null
          if [ -n "$APPLE_ID" ]; then
            xcrun notarytool store-credentials drover --keychain "$keychain" --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" --password "$APPLE_PASSWORD"
            printf '%s\n' MACOS_NOTARY_PROFILE=drover "MACOS_KEYCHAIN=$keychain" >>"$GITHUB_ENV"
          fi
      - run: make package PARTS=macos
      - name: Run the sample task from the image
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          "$RUNNER_TEMP/image/Drover.app/Contents/MacOS/drover" demo
      - uses: actions/upload-artifact@v4
        with: {name: macos, path: dist/drover*, if-no-files-found: error}

  release:
    if: github.ref_type == 'tag'
    needs: [linux, windows, wine, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true}
      - run: |
          sha256sum drover* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes drover* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
