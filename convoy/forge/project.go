// Package forge opens and reads pull requests through the user's own gh or glab.
// It uses their `api` commands, which take a request on stdin and answer in the
// forge's stable JSON. Drover stores no token.
package forge

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

// Kind is a kind of forge.
type Kind string

// The kinds that have a command-line tool.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

// Program returns the name of the forge's tool.
func (k Kind) Program() string {
	if k == GitLab {
		return "glab"
	}
	return "gh"
}

// Project is a repository on a forge.
type Project struct {
	// Kind is empty if the host's name does not tell.
	Kind Kind
	// Host has a port only if the web site does. Path is such as owner/name.
	Host, Path string
	// web marks an address of the site itself, and plain one without TLS.
	web, plain bool
	// otherHost is the name that ssh knows the host by, or connects to, if that is not Host.
	otherHost string
}

var (
	scpLike   = regexp.MustCompile(`^(?:[^@/]+@)?([^/:]{2,}):(.+)$`)
	hostName  = regexp.MustCompile(`^\w[\w.-]*(:\d+)?$`)
	pathNames = lazy.Regexp(`^\.?\w[\w.-]*(/\.?[\w-][\w.-]*)+$`)
	// A usual alias, such as github-work or gitlab.com-home, or the host for port 443.
	sshAlias = lazy.Regexp(`^(?:(?:alt)?ssh\.)?(github|gitlab)(?:\.com)?(?:[-_][^.]*)?$`)
)

// Locate returns the project of the first of a remote's addresses that names one.
func Locate(addresses ...string) (Project, bool) {
	return locate(func(alias string) string { return alias }, addresses)
}

// locate has sshHost look up the aliases of SSH.
func locate(sshHost func(alias string) string, addresses []string) (Project, bool) {
	for i, address := range addresses {
		p, ok := parse(strings.TrimSpace(address), sshHost)
		// A name with no dot is a shorthand such as gh:owner/name, unless it has a user and Git does not rewrite it.
		final := i == len(addresses)-1 && strings.Contains(address, "@")
		if ok && (p.web || final || strings.Contains(p.Host, ".")) {
			return p, true
		}
	}
	return Project{}, false
}

func parse(address string, sshHost func(string) string) (p Project, ok bool) {
	if u, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		p.Host = u.Hostname()
		p.Path = u.Path
		p.plain = u.Scheme == "http"
		p.web = p.plain || u.Scheme == "https"
		if p.web {
			p.Host = strings.TrimSuffix(u.Host, ":443")
		}
	} else if parts := scpLike.FindStringSubmatch(address); parts != nil && !strings.Contains(address, "://") {
		p.Host = parts[1]
		p.Path = parts[2]
	}
	p.Path = strings.TrimSuffix(strings.Trim(p.Path, "/"), ".git")
	if !hostName.MatchString(p.Host) || !pathNames().MatchString(p.Path) {
		return p, false
	}
	if !p.web {
		p.Host, p.otherHost = throughSSH(p.Host, sshHost)
	}
	p.Host = strings.ToLower(p.Host)
	if bare := (Project{Host: strings.TrimPrefix(p.Host, "www.")}); bare.isPublic() {
		p.Host = bare.Host
	}
	switch label, _, _ := strings.Cut(p.Host, "."); label {
	case "github", "gitlab":
		p.Kind = Kind(label)
	}
	return p, hostName.MatchString(p.Host)
}

// throughSSH returns the likelier name of the site behind an SSH host, and the other.
func throughSSH(written string, sshHost func(string) string) (host, other string) {
	connected := strings.ToLower(sshHost(written))
	written = strings.ToLower(written)
	if alias := sshAlias().FindStringSubmatch(connected); alias != nil {
		return alias[1] + ".com", written
	}
	// A public site may be reached through a tunnel, and any site by its number.
	if (Project{Host: written}).isPublic() || net.ParseIP(connected) != nil && strings.Contains(written, ".") {
		return written, connected
	}
	return connected, written
}

func (p Project) isPublic() bool { return p.Host == "github.com" || p.Host == "gitlab.com" }

// hosts returns the names under which a tool may be signed in to the project's site.
func (p Project) hosts() []string {
	if p.isPublic() {
		return []string{p.Host}
	}
	return slices.Compact([]string{p.Host, withoutPort(p.Host), cmp.Or(p.otherHost, withoutPort(p.Host))})
}

func (p Project) owner() string {
	owner, _, _ := strings.Cut(p.Path, "/")
	return owner
}
