package worktree

import (
	"context"
	"strings"
)

// RemoteConfig is what Git's configuration says of where a remote is.
type RemoteConfig struct {
	Name string
	// URLs and PushURLs hold an address as it was configured, and as Git rewrites it.
	URLs, PushURLs []string
	// Resolved is the mark with which gh or glab records its default repository, if this remote has it.
	Resolved string
	// SSHCommand is core.sshCommand.
	SSHCommand string
}

// RemoteConfigs describes every remote.
func (r *Repo) RemoteConfigs(ctx context.Context) ([]RemoteConfig, error) {
	listed, err := r.main.text(ctx, "remote")
	if err != nil {
		return nil, err
	}
	entries, err := r.main.list(ctx, "config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	values := map[string][]string{}
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "\n")
		values[key] = append(values[key], value)
	}
	var remotes []RemoteConfig
	for name := range strings.FieldsSeq(listed) {
		section := "remote." + name + "."
		// A remote may have no address, and then it names no forge.
		url, _ := r.main.text(ctx, "remote", "get-url", "--", name)
		pushURL, _ := r.main.text(ctx, "remote", "get-url", "--push", "--", name)
		remote := RemoteConfig{Name: name, URLs: append(values[section+"url"], url)}
		if values[section+"pushurl"] != nil || pushURL != url {
			remote.PushURLs = append(values[section+"pushurl"], pushURL)
		}
		for _, key := range []string{"glab-resolved", "glab-resolved-base", "gh-resolved"} {
			for _, mark := range values[section+key] {
				// glab also marks the remote that branches come from.
				if mark != "head" && !strings.HasPrefix(mark, "head:") {
					remote.Resolved = mark
				}
			}
		}
		for _, command := range values["core.sshcommand"] {
			remote.SSHCommand = command
		}
		remotes = append(remotes, remote)
	}
	return remotes, ctx.Err()
}
