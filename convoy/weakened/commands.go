package weakened

import (
	"path"
	"slices"
	"strings"
)

var (
	shells         = setOf("sh bash dash zsh ksh ash")
	interpreters   = setOf("python py pypy node tsx ts-node ruby perl php lua Rscript pwsh powershell elixir")
	windowsScripts = setOf(".bat .cmd .ps1")
	taskRunners    = setOf("make gmake just task npm pnpm yarn bun composer deno")
	// wrappers run the command that follows their own options.
	wrappers = setOf(`env timeout time nice nohup exec command sudo stdbuf xvfb-run xargs npx pnpx bunx uvx cross-env dotenv
		c8 nyc corepack flock retry chronic dbus-run-session valgrind call`)
	// These run the command that follows `run` or `exec`.
	environments = setOf("uv poetry pipenv pdm hatch rye pixi conda micromamba bundle mise direnv asdf pipx coverage")
	// valueOptions are the options of wrappers and environments that take a value.
	valueOptions = setOf(`-u -n -k -s -I -P -p -e --package --with --extra --group --python --from --signal --kill-after --name
		--env-file --source --rcfile --reporter -r --include --exclude`)
	directoryOptions = setOf("-C --chdir --directory --cwd --dir --prefix --project --working-dir")
	loadOptions      = setOf("-r --require --import --loader")
)

// programName returns a program's name without its folder, version and Windows extension.
func programName(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	if hasAnyPrefix(name, "python", "pypy") {
		return strings.TrimRight(name, "0123456789.")
	}
	return name
}

func isInterpreter(word string) bool {
	return shells[programName(word)] || interpreters[programName(word)]
}

// run follows one command.
func (w *walker) run(words []string, sh *shell) {
	if len(words) == 0 || !w.step() {
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	name := programName(words[0])
	args := words[1:]
	if windowsScripts[extensionOf(words[0])] {
		w.runScript(strings.ReplaceAll(words[0], `\`, "/"), args, byInterpreter, sh)
	} else if strings.Contains(words[0], "/") && (!path.IsAbs(words[0]) || !hasAnyPrefix(words[0], "/usr/", "/bin/", "/<home>")) {
		w.runScript(words[0], args, byItself, sh)
	}
	w.noteCommand(name, args, sh)
	if t := toolNamed(name); t != nil {
		w.useTool(t, args, sh)
	}
	switch {
	case name == "cd" || name == "pushd":
		if len(args) > 0 {
			sh.dir = sh.locate(args[len(args)-1])
		}
	case name == "popd":
		sh.dir = "."
	case words[0] == "." || name == "source":
		if len(args) > 0 {
			w.runScript(args[0], nil, bySourcing, sh)
		}
	case name == "eval":
		w.runShell(strings.Join(args, " "), sh)
	case shells[name]:
		w.runShellProgram(args, sh)
	case interpreters[name]:
		w.runInterpreter(name, args, sh)
	case wrappers[name]:
		w.run(afterOptions(args, sh))
	case environments[name]:
		w.runInEnvironment(name, args, sh)
	case name == "go" && len(args) > 1 && (args[0] == "run" || args[0] == "tool"):
		if program, _ := afterOptions(args[1:], sh); len(program) > 0 {
			w.runGoProgram(program[0], sh)
			w.run(slices.Concat([]string{path.Base(program[0])}, program[1:]), sh)
		}
	case name == "make" || name == "gmake":
		w.runMake(args, sh)
	case name == "just":
		w.runJust(args, sh)
	case name == "task":
		w.runTaskfile(args, sh)
	default:
		w.runPackageManager(name, args, sh)
	}
}

// afterOptions returns the command that a wrapper runs, and where it runs.
func afterOptions(args []string, sh *shell) ([]string, *shell) {
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		if !joined && (valueOptions[option] || directoryOptions[option]) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case directoryOptions[option]:
			sh = sh.in(value)
		case joined, option == "", option[0] == '-', option[0] >= '0' && option[0] <= '9':
		default:
			return args[i:], sh
		}
	}
	return nil, sh
}

// optionValues returns the values that a command gives to any of some options.
func optionValues(args []string, options set) []string {
	var values []string
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		switch {
		case !options[option]:
		case joined:
			values = append(values, value)
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}

func (w *walker) runInEnvironment(name string, args []string, sh *shell) {
	args, sh = afterOptions(args, sh)
	if len(args) < 2 || args[0] != "run" && args[0] != "exec" && args[0] != "x" {
		return
	}
	if at := slices.Index(args, "-m"); name == "coverage" && at >= 0 {
		w.runInterpreter("python", args[at:], sh)
		return
	}
	if at := slices.Index(args, "--"); at >= 0 && (name == "mise" || at == 1) {
		args = args[at:]
	} else if name == "direnv" {
		args = args[1:]
	}
	command, sh := afterOptions(args[1:], sh)
	if len(command) == 0 {
		return
	}
	w.runNamedCommand(name, command[0], sh)
	if extensionOf(command[0]) == ".py" {
		w.runInterpreter("python", command, sh)
	} else {
		w.run(command, sh)
	}
}

func (w *walker) runShellProgram(args []string, sh *shell) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case !hasAnyPrefix(arg, "-", "+"):
			w.runScript(arg, args[i+1:], byShell, sh)
			return
		case strings.HasPrefix(arg, "--"):
		case strings.Contains(arg, "n"):
			return // Only the syntax is checked.
		case strings.Contains(arg, "c") && i+1 < len(args):
			w.runShell(args[i+1], sh.child())
			return
		case strings.HasSuffix(arg, "o"):
			i++
		}
	}
}

func (w *walker) runInterpreter(name string, args []string, sh *shell) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-m" && i+1 < len(args):
			w.runPythonModule(args[i+1], args[i+2:], sh)
			return
		case arg == "-c" || arg == "-e" || arg == "--check" || arg == "-l":
			return
		case loadOptions[arg] && i+1 < len(args):
			i++
			w.runScript(args[i], nil, byInterpreter, sh)
		case arg == "-W" || arg == "-X" || arg == "-I" && name != "python" || arg == "-ExecutionPolicy":
			i++
		case !strings.HasPrefix(arg, "-"):
			if name == "node" && path.Ext(arg) == "" {
				w.runScript(arg+".js", args[i+1:], byInterpreter, sh)
			}
			w.runScript(arg, args[i+1:], byInterpreter, sh)
			// As in `node node_modules/.bin/jest`.
			if t := toolNamed(strings.TrimSuffix(path.Base(arg), ".js")); t != nil {
				w.useTool(t, args[i+1:], sh)
			}
			return
		}
	}
}

func (w *walker) runPythonModule(module string, args []string, sh *shell) {
	stem := strings.ReplaceAll(module, ".", "/")
	for _, file := range []string{stem + ".py", stem + "/__main__.py"} {
		if toolNamed(module) == nil {
			w.runScript(file, args, byInterpreter, sh)
			continue
		}
		file = sh.locate(file)
		if w.isChanged(file) {
			// Python looks in the current folder before the installed packages.
			doc, _ := w.open(file)
			w.record("module "+file, "runs this file in place of the installed tool", sourceFacts(doc))
		}
	}
	w.run(slices.Concat([]string{module}, args), sh)
}
