package forge

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
	"drover/worktree"
)

// Route is the way from the project that a branch is pushed to, to one that takes its pull request.
type Route struct {
	From Project
	// Destinations are the remotes' projects on the same site. The first is the default.
	Destinations []Destination
}

// Destination is a project that has issues and takes pull requests.
type Destination struct {
	Project
	// Remote is empty if no remote leads to the project.
	Remote string
}

// Route finds the projects of a repository's remotes. push names the remote that
// branches go to, and followed the one that the target branch follows. It reports
// false if push names no web site.
//
// As for gh and glab, the default is the repository that they were told to use,
// or else the remote called upstream.
func (t Tools) Route(ctx context.Context, remotes []worktree.RemoteConfig, push, followed string) (route Route, found bool) {
	// A missing token is of no concern to ssh, and the tools report it when they run.
	env, _ := t.Env(ctx)
	var marked, all []Destination
	for _, remote := range remotes {
		hostOf := func(alias string) string { return sshHost(ctx, env, remote.SSHCommand, alias) }
		project, known := locate(hostOf, remote.URLs)
		if remote.Name == push {
			route.From, found = locate(hostOf, remote.PushURLs)
			if !found {
				route.From = project
				found = known
			}
		}
		if !known {
			continue
		}
		all = append(all, Destination{project, remote.Name})
		if remote.Resolved == "base" {
			marked = append(marked, Destination{project, remote.Name})
		} else if other, named := project.sibling(strings.TrimPrefix(remote.Resolved, "base:")); named {
			marked = append(marked, Destination{Project: other})
		}
	}
	if followed == push {
		followed = ""
	}
	preferred := []string{followed, "upstream", push}
	rank := func(d Destination) uint { return uint(slices.Index(preferred, d.Remote)) }
	slices.SortStableFunc(all, func(a, b Destination) int { return cmp.Compare(rank(a), rank(b)) })

	for _, d := range slices.Concat(marked, all, []Destination{{Project: route.From}}) {
		listed := slices.ContainsFunc(route.Destinations, func(other Destination) bool { return strings.EqualFold(other.Path, d.Path) })
		if !listed && withoutPort(d.Host) == withoutPort(route.From.Host) {
			route.Destinations = append(route.Destinations, d)
		}
	}
	return route, found
}

// Choose returns the destination that the user named by its remote, its path or
// its address. "" is the default.
func (r Route) Choose(name string) (Destination, error) {
	name = strings.Trim(name, " \t\r\n\"'")
	project, named := r.From.sibling(name)
	var choices []string
	for _, d := range r.Destinations {
		if name == "" || d.Remote == name || named && strings.EqualFold(d.Path, project.Path) {
			return d, nil
		}
		choices = append(choices, d.Path)
	}
	if !named {
		return Destination{}, task.Refuse(task.CodeInvalid, "%q is neither a remote nor a repository on %s; give one such as %s.", task.OneLine(name, 80), r.From.Host, strings.Join(choices, " or "))
	}
	return Destination{Project: project}, nil
}

// sibling returns another project of the same site, given its path or its address.
func (p Project) sibling(name string) (Project, bool) {
	if other, isAddress := Locate(name); isAddress {
		return other, withoutPort(other.Host) == withoutPort(p.Host)
	}
	p.Path = strings.TrimPrefix(name, p.Host+"/")
	return p, pathNames().MatchString(p.Path)
}

func withoutPort(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		return name
	}
	return host
}

var sshHostname = regexp.MustCompile(`(?m)^hostname (\S+)`)

// sshHost asks ssh which host an alias of its configuration stands for. ssh connects
// to nothing for that. Without an answer, the alias is taken to be the host.
func sshHost(ctx context.Context, env proc.Env, gitCommand, alias string) string {
	ssh := availability.FindTool(env, "ssh")
	if ssh == "" {
		return alias
	}
	args := []string{"-G", "--", alias}
	words, _ := task.SplitArguments(cmp.Or(env.Get("GIT_SSH_COMMAND"), gitCommand))
	if at := slices.Index(words, "-F"); at >= 0 && at+1 < len(words) {
		args = append([]string{"-F", availability.ReadPath(words[at+1], env)}, args...)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var out bytes.Buffer
	_, _ = proc.RunTool(ctx, proc.Spec{Path: ssh, Args: args, Dir: env.Home(), Env: env}, nil, &out, io.Discard)
	if match := sshHostname.FindStringSubmatch(out.String()); match != nil {
		return strings.ToLower(match[1])
	}
	return alias
}
