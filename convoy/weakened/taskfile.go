package weakened

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

var (
	taskfileNames    = []string{"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml"}
	taskfileOptions  = setOf("-t --taskfile")
	taskDirOptions   = setOf("-d --dir")
	taskDescriptions = setOf("desc summary label silent aliases")
	templateVariable = lazy.Regexp(`\{\{[^}]*?\.(\w+)[^}]*\}\}`)
)

func (w *walker) runTaskfile(args []string, sh *shell) {
	dirs := optionValues(args, taskDirOptions)
	files := optionValues(args, taskfileOptions)
	if dirs != nil {
		sh = sh.in(dirs[0])
	}
	var doc document
	if files != nil {
		doc, _ = w.open(sh.locate(files[0]))
	} else {
		doc, _ = w.openNearest(sh.dir, taskfileNames...)
	}
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	names := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") || slices.Contains(dirs, arg) || slices.Contains(files, arg)
	})
	if len(names) == 0 {
		names = []string{"default"}
	}
	for _, name := range names {
		w.runTask(doc, "task in "+sh.dir+" "+strings.Join(files, " "), name, path.Dir(doc.path))
	}
}

func (w *walker) runTask(doc document, scope, name, dir string) {
	if !w.firstVisit(scope, name) || !w.step() {
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	all := w.settingsOf(doc, readYAML)
	own := all.under("tasks", name)
	for _, s := range all.under("tasks") {
		if len(own) == 0 && len(s.key) > 2 && s.key[2] == "aliases" && s.value == name {
			own = all.under("tasks", s.key[1])
		}
	}
	if space, rest, ok := strings.Cut(name, ":"); ok && len(own) == 0 {
		file := path.Join(path.Dir(doc.path), cmp.Or(all.value("includes", space), all.value("includes", space, "taskfile")))
		included, found := w.open(file)
		if !found {
			included, _ = w.openFirst(file, taskfileNames...)
		}
		w.record(scope+" "+name, "runs this task, and it changed", all.under("includes", space).facts())
		w.runTask(included, scope+" "+space, rest, path.Join(dir, all.value("includes", space, "dir")))
		return
	}
	taskDir := dir
	facts := slices.Concat(all.under("set"), all.under("shopt"), all.under("dotenv")).facts()
	var commands, others []string
	for _, s := range own {
		field := strings.Join(s.key[2:], ".")
		switch {
		case len(s.key) > 2 && taskDescriptions[s.key[2]]:
			continue
		case field == "" || field == "cmd" || field == "cmds" || field == "cmds.cmd":
			commands = append(commands, s.value)
			facts = append(facts, commandFacts(s.value, dir, s.fact())...)
		case field == "deps" || strings.HasSuffix(field, "task"):
			others = append(others, s.value)
			facts = append(facts, s.fact())
		case field == "dir":
			taskDir = path.Join(dir, s.value)
			facts = append(facts, s.fact())
		default:
			facts = append(facts, s.fact())
		}
		for _, groups := range templateVariable().FindAllStringSubmatch(s.value, -1) {
			if variable := all.under("vars", groups[1]); !isVersion(groups[1], all.value("vars", groups[1])) {
				w.record(scope+" variable "+groups[1], variableChanged, variable.facts())
			}
		}
	}
	w.record(scope+" "+name, "runs this task, and it changed", facts)
	for _, other := range others {
		w.runTask(doc, scope, other, dir)
	}
	for _, command := range commands {
		w.runShell(templateVariable().ReplaceAllStringFunc(command, func(reference string) string {
			variable := templateVariable().FindStringSubmatch(reference)[1]
			return cmp.Or(all.value("tasks", name, "vars", variable), all.value("vars", variable))
		}), newShell(taskDir))
	}
	environment := slices.DeleteFunc(all.under("env"), func(s setting) bool { return len(s.key) > 1 && !w.readsVariable(s.key[1]) })
	w.record(scope+" environment", variableChanged, environment.facts())
}
