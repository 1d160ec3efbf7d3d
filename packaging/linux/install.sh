#!/bin/sh
# Installs the Drover beside this script under $PREFIX (~/.local), or with --remove takes it away.
# Neither touches Drover's data folder.
set -eu

fail() {
	echo "$*" >&2
	exit 1
}

prefix=${PREFIX:-$HOME/.local}
case $prefix in
[!/]*) fail "PREFIX is $prefix; give a full path." ;;
*[\"\`\$%\\=]* | *'
'*) fail "A desktop entry cannot name $prefix; choose a PREFIX without quotes or any of \$ % \\ =." ;;
esac

refresh_icons() {
	# Desktops look for new icons when this folder's time changes.
	touch -c "$prefix/share/icons/hicolor"
	if [ -f "$prefix/share/icons/hicolor/icon-theme.cache" ] && command -v gtk-update-icon-cache >/dev/null; then
		gtk-update-icon-cache -qtf "$prefix/share/icons/hicolor" || true
	fi
}

install_all() {
	cd "$(dirname "$0")"
	[ -x bin/drover ] || fail "There is no bin/drover beside this script; run it from the unpacked tarball, or use 'make install'."
	find bin share -type f | while read -r file; do
		mkdir -p "$prefix/${file%/*}"
		# By renaming, so that a program that is running keeps its old file.
		if [ "$file" = share/applications/drover.desktop ]; then
			# A desktop's PATH often lacks ~/.local/bin.
			{ grep -v '^Exec=' "$file" && printf 'Exec="%s"\n' "$prefix/bin/drover-desktop"; } >"$prefix/$file.new"
		else
			cp "$file" "$prefix/$file.new"
		fi
		mv -f "$prefix/$file.new" "$prefix/$file"
	done
	refresh_icons
	echo "Installed $("$prefix/bin/drover" version) in $prefix."
	case :$PATH: in
	*":$prefix/bin:"*) ;;
	*) echo "Add $prefix/bin to your PATH to use the command line." ;;
	esac
	command -v git >/dev/null || echo "Drover needs Git 2.38 or later, which was not found; install it."
}

remove_all() {
	[ -e "$prefix/bin/drover" ] || fail "Drover is not installed in $prefix; set PREFIX to where it is."
	for entry in "${XDG_CONFIG_HOME:-$HOME/.config}"/autostart/drover-*.desktop; do
		if grep -qsF "Exec=\"$prefix/bin/drover\" " "$entry"; then rm "$entry"; fi
	done
	cd "$prefix"
	rm -f bin/drover bin/drover-desktop share/applications/drover.desktop share/metainfo/invalid.drover.Drover.metainfo.xml \
		share/icons/hicolor/*/apps/drover.png share/icons/hicolor/scalable/apps/drover.svg \
		share/bash-completion/completions/drover share/zsh/site-functions/_drover share/fish/vendor_completions.d/drover.fish \
		share/doc/drover/LICENSE.txt share/doc/drover/THIRD-PARTY-NOTICES.txt
	rmdir share/doc/drover 2>/dev/null || true
	refresh_icons
	echo "Removed Drover from $prefix. Your tasks and settings are still in its data folder."
}

case $* in
'') install_all ;;
--remove) remove_all ;;
*) fail "The form is: [PREFIX=FOLDER] $0 [--remove]" ;;
esac
