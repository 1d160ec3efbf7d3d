package forge

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
)

// ErrNoTool means that no installed tool is signed in to a host.
var ErrNoTool = errors.New("no tool for this forge")

// signedIn returns the tool that the user has signed in to a project's host. So
// a token is never sent to a host on the strength of its name.
func (t Tools) signedIn(ctx context.Context, p Project) (tool, error) {
	env, err := t.Env(ctx)
	if err != nil {
		return tool{}, err
	}
	for _, kind := range []Kind{GitHub, GitLab} {
		if p.Kind != "" && p.Kind != kind {
			continue
		}
		for _, candidate := range sitesFor(p, kind, env) {
			found, err := t.tool(ctx, kind, candidate.host)
			if err != nil {
				break
			}
			found.site = candidate
			known, err := found.knowsHost(ctx)
			if err != nil {
				return tool{}, err
			}
			if !known {
				continue
			}
			// A sign-in of gh holds for every port of its host, and has no setting for one.
			if kind == GitHub && p.web {
				found.host = p.Host
			}
			return found, nil
		}
	}
	return tool{}, ErrNoTool
}

// knowsHost reports whether the tool has a sign-in for its host. Whether that still works shows when it is used.
func (t tool) knowsHost(ctx context.Context) (bool, error) {
	// glab lists gitlab.com from the start, with no token. And a token in the environment is given for any host.
	if t.listed {
		return t.token(ctx) != "", ctx.Err()
	}
	// The tool may keep its settings where Drover does not look, as a snap does.
	var stdout, stderr bytes.Buffer
	code, err := t.execute(ctx, nil, &stdout, &stderr, "auth", "status", "--hostname", t.host)
	// It also fails for an account that is not in use, and while the site is down. But a known host always gets a heading.
	lines := strings.Split(strings.ReplaceAll(stdout.String()+"\n"+stderr.String(), "\r", ""), "\n")
	return code == 0 || slices.Contains(lines, t.host), err
}

// withPortToken works around gh, which stores a token under host:port and then looks for it under the host alone.
func (t tool) withPortToken(ctx context.Context) tool {
	if t.kind != GitHub || t.host == withoutPort(t.host) {
		return t
	}
	if token := t.token(ctx); token != "" {
		t.env = t.env.With("GH_ENTERPRISE_TOKEN=" + token)
	}
	return t
}

// token returns the tool's token for its host, or "". It needs no connection.
func (t tool) token(ctx context.Context) string {
	args := []string{"auth", "token", "--hostname", t.host}
	if t.kind == GitLab {
		args = []string{"config", "get", "token", "--host", t.host}
	}
	var token bytes.Buffer
	if code, err := t.execute(ctx, nil, &token, io.Discard, args...); err != nil || code != 0 {
		return ""
	}
	return strings.TrimSpace(token.String())
}
