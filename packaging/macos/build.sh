# shellcheck shell=bash disable=SC2154
# Drover.app and its disk image, for both kinds of Mac. Read by packaging/build.
#   MACOS_IDENTITY        a Developer ID Application identity to sign with
#   MACOS_NOTARY_PROFILE  a profile of `notarytool store-credentials` to notarise with
#   MACOS_KEYCHAIN        the keychain that has the profile, if it is not the usual one

# The oldest macOS that Go runs on.
macos_oldest=12.0
macos_app=$work/image/Drover.app

# stage_macos ARCH...
stage_macos() {
	local contents=$macos_app/Contents program arch slices
	mkdir -p "$contents/MacOS" "$contents/Resources"
	# Side by side, which is how the window finds the engine, and agents the command line.
	for program in drover drover-desktop; do
		slices=()
		for arch in "$@"; do
			CGO_CFLAGS="-O2 -mmacosx-version-min=$macos_oldest" CGO_LDFLAGS="-mmacosx-version-min=$macos_oldest" \
				compile $program darwin "$arch" "$work/darwin-$arch"
			slices+=("$work/darwin-$arch/$program")
		done
		lipo -create -output "$contents/MacOS/$program" "${slices[@]}"
	done
	sed "s/@VERSION@/$version/; s/@OLDEST@/$macos_oldest/" packaging/macos/Info.plist >"$contents/Info.plist"
	plutil -lint -s "$contents/Info.plist"
	"$generate" icns "$contents/Resources/drover.icns"
	add_papers "$contents/Resources" "darwin/$1" drover drover-desktop
	add_completions "$contents/Resources"

	# Apple silicon runs nothing unsigned, so with no identity the signature is ad hoc.
	local sign=(codesign --force --sign -)
	[ -z "${MACOS_IDENTITY:-}" ] || sign=(codesign --force --sign "$MACOS_IDENTITY" --options runtime --timestamp)
	"${sign[@]}" --identifier invalid.drover.engine "$contents/MacOS/drover"
	"${sign[@]}" "$macos_app"
	codesign --verify --deep --strict "$macos_app"
}

build_macos() {
	local image=$dist/drover-$version-macos.dmg
	if [ -n "${MACOS_NOTARY_PROFILE:-}" ] && [ -z "${MACOS_IDENTITY:-}" ]; then
		fail "Apple notarises only what is signed; set MACOS_IDENTITY too."
	fi
	stage_macos amd64 arm64
	ln -s /Applications "$work/image/Applications"
	hdiutil create -quiet -ov -volname Drover -fs HFS+ -format UDZO -srcfolder "$work/image" "$image"
	if [ -z "${MACOS_IDENTITY:-}" ]; then
		echo "Not signed, so Gatekeeper will refuse a download; set MACOS_IDENTITY to sign."
		return
	fi
	codesign --force --sign "$MACOS_IDENTITY" --timestamp "$image"
	if [ -z "${MACOS_NOTARY_PROFILE:-}" ]; then
		echo "Not notarised, so Gatekeeper will refuse a download; set MACOS_NOTARY_PROFILE to notarise."
		return
	fi
	xcrun notarytool submit "$image" --keychain-profile "$MACOS_NOTARY_PROFILE" ${MACOS_KEYCHAIN:+--keychain "$MACOS_KEYCHAIN"} --wait
	# notarytool can exit with 0 for an image that Apple refused. This cannot.
	xcrun stapler staple "$image"
}

install_darwin() {
	local app=$HOME/Applications/Drover.app prefix=${PREFIX:-$HOME/.local}
	stage_macos "$host_arch"
	mkdir -p "${app%/*}" "$prefix/bin" "$prefix/share/"{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
	rm -rf "$app"
	ditto "$macos_app" "$app"
	ln -sf "$app/Contents/MacOS/drover" "$prefix/bin/drover"
	ln -sf "$app/Contents/Resources/completions/drover.bash" "$prefix/share/bash-completion/completions/drover"
	ln -sf "$app/Contents/Resources/completions/_drover" "$prefix/share/zsh/site-functions/_drover"
	ln -sf "$app/Contents/Resources/completions/drover.fish" "$prefix/share/fish/vendor_completions.d/drover.fish"
	echo "Installed Drover $version as $app. The command line is $prefix/bin/drover."
}
