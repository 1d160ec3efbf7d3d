# shellcheck shell=bash disable=SC2154
# The installer and the portable zip, with mingw-w64 on any host. Read by packaging/build.

windows_cc=${WINDOWS_CC:-x86_64-w64-mingw32-gcc}
windows_name=drover-$version-windows-amd64

# mingw-w64 links its own start-up code into the window. These are Debian's and MSYS2's places for its terms.
add_mingw_notice() {
	local terms prefix
	prefix=$(dirname "$(command -v "$windows_cc")")/..
	for terms in "${MINGW_LICENCE:-}" "$prefix/share/doc/mingw-w64-common/copyright" \
		"$prefix"/share/licenses/{crt,mingw64-crt}/COPYING.MinGW-w64-runtime.txt; do
		[ -f "$terms" ] || continue
		local rule
		rule=$(printf '=%.0s' {1..78})
		printf '\n%s\nThe mingw-w64 runtime\n%s\n\n' "$rule" "$rule" | cat - "$terms" >>"$1"
		return
	done
	echo "The licence of mingw-w64's runtime was not found, and is not in the notices; set MINGW_LICENCE to that file." >&2
}

# makensis wants the host's own spelling of a path.
native_path() {
	if [ "$host" = windows ]; then cygpath -w "$1"; else echo "$1"; fi
}

build_windows() {
	local tree=$work/$windows_name
	compile drover windows amd64 "$tree"
	CC=$windows_cc compile drover-desktop windows amd64 "$tree"
	add_papers "$tree" windows/amd64 drover drover-desktop
	add_mingw_notice "$tree/THIRD-PARTY-NOTICES.txt"
	add_completions "$tree"
	"$generate" png 256 "$tree/drover.png"
	archive_zip "$windows_name"
	makensis -V2 -WX -INPUTCHARSET UTF8 "-DVERSION=$version" "-DTREE=$(native_path "$tree")" "-DICON=$(native_path "$work/drover.ico")" \
		"-DOUTPUT=$(native_path "$dist/$windows_name-setup.exe")" packaging/windows/installer.nsi
}

install_windows() {
	local why
	why=$(lacks windows)
	[ -z "$why" ] || fail "Cannot build the installer: $why."
	dist=$work
	build_windows
	MSYS2_ARG_CONV_EXCL=/S "$dist/$windows_name-setup.exe" /S
	echo "Installed Drover $version; it is in the Start menu."
}
