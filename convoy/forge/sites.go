package forge

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"drover/agents/proc"
)

// site is a host as a tool's settings name it. Only glab has the exported fields.
type site struct {
	host string
	// listed says that the settings or the environment name the host.
	listed    bool
	APIHost   string `yaml:"api_host"`
	SSHHost   string `yaml:"ssh_host"`
	Subfolder string `yaml:"subfolder"`
}

// sitesFor returns the hosts under which a tool may be signed in to a project's site, the likeliest first.
func sitesFor(p Project, kind Kind, env proc.Env) (sites []site) {
	configured := configuredSites(kind, env)
	add := func(host string) {
		s, listed := configured[host]
		s.host = host
		s.listed = listed
		if !slices.Contains(sites, s) {
			sites = append(sites, s)
		}
	}
	for _, host := range p.hosts() {
		add(host)
	}
	for _, host := range slices.Sorted(maps.Keys(configured)) {
		for _, name := range []string{hostIn(host), hostIn(configured[host].APIHost), hostIn(configured[host].SSHHost)} {
			// An address for SSH does not tell the site's port.
			if name == p.Host || !p.web && slices.Contains(p.hosts(), withoutPort(name)) {
				add(host)
			}
		}
	}
	return sites
}

// configuredSites reads a tool's hosts from its settings. The tools themselves list
// them only by sending a token to each.
func configuredSites(kind Kind, env proc.Env) map[string]site {
	sites := map[string]site{}
	// A file that cannot be read only leaves the host to be found by its own name.
	if kind == GitHub {
		_ = yaml.Unmarshal(settingsFile(env, "GH_CONFIG_DIR", "hosts.yml", "gh", "GitHub CLI"), sites)
	} else {
		settings := struct{ Hosts map[string]site }{}
		_ = yaml.Unmarshal(settingsFile(env, "GLAB_CONFIG_DIR", "config.yml", "glab-cli"), &settings)
		maps.Copy(sites, settings.Hosts)
	}
	chosen := hostIn(env.Get(map[Kind]string{GitHub: "GH_HOST", GitLab: "GITLAB_HOST"}[kind]))
	if _, listed := sites[chosen]; !listed && chosen != "" {
		sites[chosen] = site{}
	}
	return sites
}

// settingsFile returns a file from the folder that a variable names, or else from the system's usual places.
func settingsFile(env proc.Env, variable, name string, folders ...string) []byte {
	if folder := env.Get(variable); folder != "" {
		data, _ := os.ReadFile(filepath.Join(folder, name))
		return data
	}
	home := env.Home()
	for _, parent := range []string{env.Get("XDG_CONFIG_HOME"), filepath.Join(home, ".config"), env.Get("APPDATA"), env.Get("LOCALAPPDATA"), filepath.Join(home, "Library", "Application Support")} {
		for _, folder := range folders {
			if data, err := os.ReadFile(filepath.Join(parent, folder, name)); err == nil && filepath.IsAbs(parent) {
				return data
			}
		}
	}
	return nil
}

// hostIn returns the host of an address that may lack its scheme.
func hostIn(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	return strings.ToLower(host)
}

// pathOf returns a project's path without the folder that a GitLab may be served from.
func (s site) pathOf(p Project) string {
	if !p.web {
		return p.Path
	}
	_, folder, _ := strings.Cut(s.APIHost, "/")
	return strings.TrimPrefix(p.Path, strings.Trim(cmp.Or(s.Subfolder, folder), "/")+"/")
}
