package grant

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"drover/agents/shellline"
)

var (
	// launchers run the command that follows them, or change what later commands mean.
	launchers = append(strings.Fields(`sudo doas su pkexec runuser env xargs parallel nohup setsid nice ionice timeout time watch stdbuf
		command builtin exec eval source . alias trap chroot unshare nsenter flock script strace ssh busybox xvfb-run caffeinate
		wsl start cmd powershell pwsh iex invoke-expression`),
		"docker run", "docker exec", "podman run", "podman exec", "kubectl exec")
	// interpreters run the script that follows them, or any code after a flag.
	interpreters = strings.Fields(`sh bash dash zsh ksh fish csh tcsh python pypy py node nodejs tsx ts-node ruby perl php lua rscript osascript`)
	// runners are followed by the name of a program, and scriptRunners by that of one of the project's scripts.
	runners = []string{
		"npx", "bunx", "uvx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bun x", "deno run", "deno eval",
		"uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "conda run", "bundle exec", "go run", "go tool", "mise exec",
	}
	scriptRunners = []string{"npm run", "npm run-script", "pnpm run", "yarn run", "bun run", "deno task", "mise run"}
	// risky programs destroy, send or run what their arguments say, so each use is worth a look.
	risky = strings.Fields(`rm rmdir mv cp dd ln tee install truncate shred chmod chown kill pkill killall curl wget nc scp rsync
		find sed awk gawk tar open xdg-open crontab printf test read set unset hash pushd popd del rd remove-item`)
	// toolboxes do too many things to be allowed without a subcommand.
	toolboxes = strings.Fields(`git gh glab go cargo rustup npm pnpm yarn bun deno uv pip poetry bundle gem docker podman kubectl helm terraform
		aws gcloud az dotnet apt apt-get brew systemctl mise conda java`)
	// groups are subcommands that have subcommands of their own.
	groups = []string{"docker compose", "go mod", "uv pip", "git stash", "git remote", "git worktree", "git submodule", "gh pr", "gh issue", "gh repo", "gh run", "gh release", "glab mr"}
	// singles have no subcommands, so a word that follows is only an argument.
	singles = strings.Fields(`ls cat head tail grep wc echo diff mkdir touch which pwd true sleep cut tr jq pytest jest tsc eslint mypy`)

	subcommand = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)
	version    = regexp.MustCompile(`[\d.]*(\.exe|\.cmd)?$`)
	number     = regexp.MustCompile(`^[\d.]+[smhd]?$`)
)

// programName returns python for such as /usr/bin/Python3.12.
func programName(word shellline.Word) string {
	name := strings.ToLower(path.Base(word.Text))
	if bare := version.ReplaceAllString(name, ""); bare != "" {
		return bare
	}
	return name
}

// leading returns how many words the entry of a list has that words start with, or 0.
func leading(list []string, words []shellline.Word) int {
	switch name := programName(words[0]); {
	case len(words) > 1 && slices.Contains(list, name+" "+words[1].Text):
		return 2
	case slices.Contains(list, name):
		return 1
	}
	return 0
}

// runsAnything reports whether a prefix leaves it to later words to name the program.
func runsAnything(words []shellline.Word) bool {
	for len(words) > 0 {
		text := words[0].Text
		passed := max(leading(launchers, words), leading(interpreters, words), leading(runners, words))
		if passed == 0 && !words[0].Assigns() && !strings.HasPrefix(text, "-") && !number.MatchString(text) {
			return false
		}
		words = words[max(passed, 1):]
	}
	return true
}

// suggestion returns the words that name what a command does, or nil if no prefix is a safe guess.
func suggestion(words []shellline.Word) prefix {
	program := slices.IndexFunc(words, func(w shellline.Word) bool { return !w.Assigns() })
	if program < 0 {
		return nil
	}
	length := namingWords(words[program:])
	if length == 0 || runsAnything(words[:program+length]) {
		return nil
	}
	return words[:program+length]
}

// namingWords counts the first words that name what a command does. It returns 0 if none do.
func namingWords(words []shellline.Word) int {
	if len(words) == 0 || words[0].Pattern || strings.HasPrefix(words[0].Text, "-") {
		return 0
	}
	hasSubcommand := func(at int) bool { return len(words) > at && subcommand.MatchString(words[at].Text) }
	followedBy := func(own int) int {
		if rest := namingWords(words[own:]); rest > 0 {
			return own + rest
		}
		return 0
	}
	hasGroup := leading(groups, words) > 0 || leading(scriptRunners, words) > 0
	isInterpreter := leading(interpreters, words) > 0
	switch runner := leading(runners, words); {
	case leading(launchers, words) > 0 || leading(risky, words) > 0:
		return 0
	case runner > 0:
		return followedBy(runner)
	case isInterpreter && len(words) > 1 && words[1].Text == "-m":
		return followedBy(2)
	case isInterpreter:
		return followedBy(1)
	case hasGroup && hasSubcommand(2):
		return 3
	case hasGroup:
		return 0
	case hasSubcommand(1) && leading(singles, words) == 0:
		return 2
	case leading(toolboxes, words) > 0:
		return 0
	}
	return 1
}
