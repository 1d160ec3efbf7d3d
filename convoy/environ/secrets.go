package environ

import (
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/convoy/task"
)

// publicKey variables hold the fingerprints with which container images verify their downloads.
var publicKey = oneOf(`(*_)?GPG_?KEYS?(_ID)?`)

// SecretVariables returns the variables of a task's environment that are not to
// leave with its work: those that look secret, and those that a project keeps as secrets.
func (s *Service) SecretVariables(t task.Task, env proc.Env) proc.Env {
	projects := []task.ProjectID{""}
	for _, w := range t.Workspaces {
		projects = append(projects, w.Project)
	}
	var marked []string
	for _, project := range projects {
		// A store that cannot be read is reported by whatever asks for the whole environment.
		variables, _ := s.Store.Variables(project)
		for _, v := range variables {
			if v.Secret {
				marked = append(marked, v.Name)
			}
		}
	}
	return secretVariables(env, marked)
}

func secretVariables(env proc.Env, marked []string) (secrets proc.Env) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		looksSecret := LooksSecret(name, value) && !transient().MatchString(name) && !publicKey().MatchString(name)
		if looksSecret || slices.Contains(marked, name) {
			secrets = append(secrets, pair)
		}
	}
	slices.Sort(secrets)
	return secrets
}
