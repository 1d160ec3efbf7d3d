package review

import (
	"cmp"
	"slices"
	"strings"

	"drover/convoy/task"
)

// names matches paths in any letter case and at any depth. An item that ends in
// a slash is a folder, one that starts with a star is an ending, and any other is a file.
type names []string

func namesOf(list string) names { return strings.Fields(list) }

func (n names) match(file string) bool {
	file = "/" + strings.ToLower(file)
	return slices.ContainsFunc(n, func(name string) bool {
		switch {
		case name[0] == '*':
			return strings.HasSuffix(file, name[1:])
		case name[len(name)-1] == '/':
			return strings.Contains(file, name) && strings.Contains(file, "/"+name)
		}
		return strings.HasSuffix(file, name) && file[len(file)-len(name)-1] == '/'
	})
}

var (
	lockFiles = namesOf(`*.lock *.lockb *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum
		packages.lock.json package.resolved .terraform.lock.hcl`)
	generatedFiles = namesOf(`*.min.js *.min.css *.js.map *.css.map *.pb.go *.pb.gw.go *.pb.cc *.pb.h *_pb2.py *_pb2_grpc.py *_pb2.pyi
		*.g.dart *.freezed.dart *.designer.cs *_generated.go __generated__/`)
	imageFiles = namesOf(`*.png *.jpg *.jpeg *.gif *.webp *.bmp *.svg`)
	ciFiles    = namesOf(`.github/workflows/ .github/actions/ .gitlab-ci.yml .gitlab/ci/ .circleci/ .buildkite/ .ci/ .woodpecker/ .woodpecker.yml
		.forgejo/workflows/ .gitea/workflows/ .travis.yml .drone.yml .cirrus.yml jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml
		appveyor.yml .appveyor.yml cloudbuild.yaml buildspec.yml codeowners .husky/ .githooks/ .pre-commit-config.yaml lefthook.yml`)
	agentFiles = namesOf(`agents.md agents.override.md claude.md claude.local.md gemini.md .claude/ .codex/ .gemini/ .opencode/ .pi/ .agent/ .agents/
		.cursor/ .windsurf/ .cursorrules .windsurfrules .clinerules .aider.conf.yml opencode.json opencode.jsonc .mcp.json mcp.json
		copilot-instructions.md .github/instructions/ .github/agents/ .github/hooks/ .github/skills/ .github/prompts/ .drover.toml .worktreeinclude`)
	keyFiles = namesOf(`.env .env.local .env.production id_rsa id_ecdsa id_ed25519 .netrc .pgpass .git-credentials *.p12 *.pfx *.jks *.keystore`)
)

func isImage(file task.FileChange) bool {
	return isPlain(cmp.Or(file.Mode, file.OldMode)) && imageFiles.match(file.Path)
}

// foldOf lets the repository's own word on a file overrule its name.
func foldOf(file string, generated map[string]bool) task.Fold {
	is, said := generated[file]
	switch {
	case said && !is:
		return ""
	case lockFiles.match(file):
		return task.FoldLock
	case is || generatedFiles.match(file):
		return task.FoldGenerated
	}
	return ""
}
