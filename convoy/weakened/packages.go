package weakened

import (
	"maps"
	"path"
	"slices"
	"strings"
)

const packageScriptChanged = "runs this package script, and it changed"

var (
	workspaceOptions = setOf("-w --workspace --filter -F --scope")
	everyWorkspace   = setOf("--workspaces -ws --ws -r --recursive workspaces")
	// These words stand between a package manager and the script's name.
	runWords  = setOf("run run-script workspaces foreach recursive run-many")
	execWords = setOf("exec x dlx")
)

// runPackageManager follows a program that runs the scripts of a manifest, and ignores any other.
func (w *walker) runPackageManager(name string, args []string, sh *shell) {
	switch name {
	case "npm", "pnpm", "yarn", "bun":
		w.runNodeManager(name, args, sh)
	case "turbo", "lerna", "nx":
		for _, script := range operands(args) {
			w.runInWorkspaces(sh.dir, nil, script)
		}
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		for _, pattern := range operands(args) {
			w.runMatchingScripts(sh.dir, pattern)
		}
	case "concurrently", "start-server-and-test":
		for _, command := range operands(args) {
			if manager, script, ok := strings.Cut(command, ":"); ok && taskRunners[manager] {
				w.runMatchingScripts(sh.dir, script)
			} else {
				w.runShell(command, sh.child())
			}
		}
	case "composer":
		args, sh = afterOptions(args, sh)
		if scripts := operands(args); len(scripts) > 0 && scripts[0] == "exec" {
			w.run(scripts[1:], sh)
		} else if len(scripts) > 0 {
			w.runNamedCommand(name, scripts[0], sh)
		}
	case "deno":
		if words := operands(args); len(words) > 1 && words[0] == "task" {
			w.runNamedCommand(name, words[1], sh)
		} else if len(words) > 0 {
			w.runScript(words[0], words[1:], byInterpreter, sh)
		}
	case "poe":
		if words := operands(args); len(words) > 0 {
			w.runNamedCommand(name, words[0], sh)
		}
	}
}

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") || runWords[arg] })
}

func (w *walker) runNodeManager(name string, args []string, sh *shell) {
	own := args
	passed := []string(nil)
	if end := slices.Index(args, "--"); end >= 0 {
		own = args[:end]
		passed = args[end+1:]
	}
	if name == "pnpm" {
		// Here -w takes no value, and means the top package.
		own = slices.DeleteFunc(slices.Clone(own), func(arg string) bool { return arg == "-w" })
	}
	dirs := optionValues(own, directoryOptions)
	filters := optionValues(own, workspaceOptions)
	if dirs != nil {
		sh = sh.in(dirs[0])
	}
	words := slices.DeleteFunc(operands(own), func(word string) bool { return slices.Contains(dirs, word) || slices.Contains(filters, word) })
	if len(words) > 2 && words[0] == "workspace" {
		filters = words[1:2]
		words = words[2:]
	}
	if len(words) == 0 {
		return
	}
	w.useTool(toolNamed("npm"), nil, sh)
	script := words[0]
	rest := slices.Concat(own[slices.Index(own, script)+1:], passed)
	if script == "t" && name != "yarn" {
		script = "test"
	}
	switch {
	case execWords[script]:
		w.run(afterOptions(rest, sh))
	case name == "bun" && args[0] == "test":
		w.useTool(toolNamed("bun"), rest, sh)
	case filters != nil || slices.ContainsFunc(own, func(arg string) bool { return everyWorkspace[arg] }):
		w.runInWorkspaces(sh.dir, filters, script)
	case script == "install" || script == "ci" && !slices.Contains(own, "run") || script == "i":
		for _, hook := range []string{"install", "prepare"} {
			w.runPackageScript(sh.dir, hook, nil)
		}
	case !w.runPackageScript(sh.dir, script, rest) && name != "npm":
		// The others also run an installed program, or a file, by its name.
		w.run(slices.Concat([]string{script}, rest), sh)
		w.runScript(script, rest, byInterpreter, sh)
	}
}

// runPackageScript follows a script with the ones before and after it, and reports whether it exists.
func (w *walker) runPackageScript(dir, script string, args []string) bool {
	doc, _ := w.openNearest(dir, "package.json")
	all := w.settingsOf(doc, readJSON)
	for _, name := range []string{"pre" + script, script, "post" + script} {
		if !w.firstVisit("package script", dir, name, strings.Join(args, " ")) {
			continue
		}
		found := all.under("scripts", name)
		var facts []fact
		for _, s := range found {
			facts = append(facts, commandFacts(s.value, path.Dir(doc.path), s.fact())...)
			if strings.Contains(s.value, "npm_package_config") {
				facts = append(facts, all.under("config").facts()...)
			}
		}
		w.record("package script "+name+" in "+dir, packageScriptChanged, facts)
		for _, s := range found {
			command := s.value
			if name == script && len(args) > 0 && !slices.ContainsFunc(args, func(arg string) bool { return !plainWord().MatchString(arg) }) {
				command += " " + strings.Join(args, " ")
			}
			w.runShell(command, newShell(path.Dir(doc.path)))
		}
	}
	return len(all.under("scripts", script)) > 0
}

func (w *walker) runMatchingScripts(dir, pattern string) {
	pattern, _, _ = strings.Cut(pattern, " ")
	if !strings.Contains(pattern, "*") {
		w.runPackageScript(dir, pattern, nil)
		return
	}
	// The old side's scripts count on both sides, so that one that goes is missed.
	names := set{}
	for _, side := range []*walker{w.earlier, w} {
		if side != nil {
			doc, _ := side.openNearest(dir, "package.json")
			for _, s := range side.settingsOf(doc, readJSON).under("scripts") {
				names[s.key[len(s.key)-1]] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if matches(pattern, name) {
			w.runPackageScript(dir, name, nil)
		}
	}
}

func (w *walker) runInWorkspaces(dir string, filters []string, script string) {
	root, _ := w.openNearest(dir, "package.json")
	pnpm, _ := w.openNearest(dir, "pnpm-workspace.yaml")
	patterns := slices.Concat(w.settingsOf(root, readJSON).under("workspaces"), w.settingsOf(pnpm, readYAML).under("packages"))
	var members []fact
	for _, s := range patterns {
		f := s.fact()
		if strings.HasPrefix(s.value, "!") {
			members = append(members, f)
			continue
		}
		manifests := w.glob(path.Join(path.Dir(s.doc.path), s.value, "package.json"))
		w.readTogether(manifests)
		for _, manifest := range manifests {
			doc, _ := w.open(manifest)
			all := w.settingsOf(doc, readJSON)
			if inFolder(manifest, fixtureFolders) || !passesFilters(filters, all.value("name"), path.Dir(manifest)) {
				continue
			}
			// A package that gains the script only checks more.
			if w.earlier == nil && all.value("scripts", script) == "" {
				continue
			}
			f.text = manifest
			f.listed = true
			members = append(members, f)
			w.runPackageScript(path.Dir(manifest), script, nil)
		}
	}
	w.record("workspaces of "+dir+" "+script+" "+strings.Join(filters, " "), "runs in these workspaces, and one is left out", members)
}

func passesFilters(filters []string, name, dir string) bool {
	return len(filters) == 0 || slices.ContainsFunc(filters, func(filter string) bool {
		// A filter with dependents, exclusions or commits may choose any package.
		return containsAny(filter, "...", "!", "[", "*") || filter == name || filter == path.Base(name) || isWithin(dir, path.Clean(filter))
	})
}

// commandTable is where a program's manifest keeps its named commands.
type commandTable struct {
	files []string
	key   []string
}

var commandTables = map[string]commandTable{
	"composer": {[]string{"composer.json"}, []string{"scripts"}},
	"deno":     {[]string{"deno.json", "deno.jsonc"}, []string{"tasks"}},
	"pdm":      {[]string{"pyproject.toml"}, []string{"tool", "pdm", "scripts"}},
	"rye":      {[]string{"pyproject.toml"}, []string{"tool", "rye", "scripts"}},
	"poe":      {[]string{"pyproject.toml"}, []string{"tool", "poe", "tasks"}},
	"hatch":    {[]string{"pyproject.toml"}, []string{"tool", "hatch", "envs", "default", "scripts"}},
	"pixi":     {[]string{"pixi.toml"}, []string{"tasks"}},
	"mise":     {[]string{"mise.toml", ".mise.toml"}, []string{"tasks"}},
	"pipenv":   {[]string{"Pipfile"}, []string{"scripts"}},
}

func (w *walker) runNamedCommand(program, name string, sh *shell) {
	table, ok := commandTables[program]
	if !ok || !w.firstVisit(program, sh.dir, name) || !w.step() {
		return
	}
	doc, _ := w.openNearest(sh.dir, table.files...)
	read := readTOML
	if strings.Contains(doc.path, ".json") {
		read = readJSON
	}
	all := w.settingsOf(doc, read).under(table.key...)
	found := slices.DeleteFunc(all.under(append(slices.Clone(table.key), name)...), func(s setting) bool {
		return len(s.key) > len(table.key)+1 && (s.key[len(s.key)-1] == "description" || s.key[len(s.key)-1] == "help")
	})
	var facts []fact
	for _, s := range found {
		facts = append(facts, commandFacts(s.value, path.Dir(doc.path), s.fact())...)
	}
	w.record(program+" script "+name+" in "+sh.dir, packageScriptChanged, facts)
	for _, s := range found {
		// A command may be the name of another, which Composer marks with an @.
		command := strings.TrimPrefix(s.value, "@")
		if other, _, _ := strings.Cut(command, " "); len(all.under(append(slices.Clone(table.key), other)...)) > 0 {
			w.runNamedCommand(program, other, sh)
		}
		w.runShell(command, newShell(path.Dir(doc.path)))
	}
}
