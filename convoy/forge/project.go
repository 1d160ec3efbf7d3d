// Package forge opens and reads pull requests through the user's own gh or glab.
// It uses their `api` commands, which take a request on stdin and answer in the
// forge's stable JSON. Drover never sees a token.
package forge

import (
	"net/url"
	"regexp"
	"strings"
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
	// plain marks a site without TLS.
	plain bool
}

var (
	scpLike   = regexp.MustCompile(`^(?:[^@/]+@)?([^/:]{2,}):(.+)$`)
	hostName  = regexp.MustCompile(`^\w[\w.-]*(:\d+)?$`)
	pathNames = regexp.MustCompile(`^\.?\w[\w.-]*(/\.?[\w-][\w.-]*)+$`)
	// An alias in ~/.ssh/config, such as github-work or gitlab.com-home, or the host for port 443.
	sshAlias = regexp.MustCompile(`^(?:(?:alt)?ssh\.)?(github|gitlab)(?:\.com)?(?:[-_][^.]*)?$`)
)

// Locate returns the project of the first of a remote's addresses that names one.
func Locate(addresses ...string) (Project, bool) {
	for _, address := range addresses {
		if p, ok := parse(strings.TrimSpace(address)); ok {
			return p, true
		}
	}
	return Project{}, false
}

func parse(address string) (p Project, ok bool) {
	web := false
	if u, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		p.Host = u.Hostname()
		p.Path = u.Path
		p.plain = u.Scheme == "http"
		web = p.plain || u.Scheme == "https"
		if web {
			p.Host = u.Host
		}
	} else if parts := scpLike.FindStringSubmatch(address); parts != nil && !strings.Contains(address, "://") {
		p.Host = parts[1]
		p.Path = parts[2]
	}
	p.Host = strings.ToLower(p.Host)
	p.Path = strings.TrimSuffix(strings.Trim(p.Path, "/"), ".git")
	if alias := sshAlias.FindStringSubmatch(p.Host); alias != nil && !web {
		p.Host = alias[1] + ".com"
	}
	switch label, _, _ := strings.Cut(p.Host, "."); label {
	case "github", "gitlab":
		p.Kind = Kind(label)
	}
	// A name with no dot is a shorthand that Git rewrites, such as gh:owner/name.
	return p, hostName.MatchString(p.Host) && pathNames.MatchString(p.Path) && (web || strings.Contains(p.Host, "."))
}

func (p Project) owner() string {
	owner, _, _ := strings.Cut(p.Path, "/")
	return owner
}
