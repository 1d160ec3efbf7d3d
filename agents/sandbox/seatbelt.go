package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase closes files, all hosts but this one, local sockets, other processes, the keychain, and
// the services that start programs. In a profile the last rule that matches wins.
const seatbeltBase = `(version 1)
(allow default)
(deny file-read* file-write*)
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow file-read* file-write* (regex #"^/dev/ttys[0-9]+$"))
(deny network-outbound)
(allow network-outbound (remote ip "localhost:*"))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(deny signal process-info*)
(allow signal process-info* (target same-sandbox))
(deny appleevent-send lsopen job-creation)
(deny mach-lookup (global-name "com.apple.securityd.xpc") (global-name "com.apple.secd") (global-name "com.apple.security.keychaind") (global-name "com.apple.security.agent"))
`

// seatbeltKeychains ends every profile. TLS clients such as Cargo's need com.apple.SecurityServer, so that service
// is open. It decrypts only what its client has read from a keychain's file, so those stay closed whatever is granted.
// The system's own keychains hold only root certificates.
const seatbeltKeychains = `(deny file-read* file-write* (require-all (regex #"/Library/Keychains(/|$)") (require-not (subpath "/System/Library"))))
`

var seatbeltQuoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// seatbeltProfile returns the profile for macOS. It is built everywhere, so that tests can read it.
func seatbeltProfile(grants []grant, sealed []string) string {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	for _, g := range grants {
		where := `(subpath "` + seatbeltQuoting.Replace(g.path) + `")`
		fmt.Fprintf(&profile, "(allow file-read* %s)\n", where)
		switch g.access {
		case locking:
			fmt.Fprintf(&profile, "(allow file-write-create file-write-unlink (require-all %s (vnode-type DIRECTORY)))\n", where)
		case recording:
			fmt.Fprintf(&profile, "(allow file-write* (require-all %s (require-any (vnode-type DIRECTORY) (vnode-type REGULAR-FILE))))\n", where)
		case writing:
			fmt.Fprintf(&profile, "(allow file-write* %s)\n(allow network-outbound (remote unix-socket %[1]s))\n", where)
		}
	}
	for _, path := range sealed {
		named := resolvedAbove(path)
		fmt.Fprintf(&profile, "(deny file-write* (subpath \"%s\"))\n", seatbeltQuoting.Replace(named))
	}
	profile.WriteString(seatbeltKeychains)
	return profile.String()
}
