package weakened

import (
	"path"
	"slices"
	"strings"
)

// tool is a test runner, linter or build system. Its lists are separated by spaces.
type tool struct {
	// programs are its names. The first is the one that a finding gives.
	programs string
	// uses are the tools that it may start.
	uses string
	// options name a file of settings.
	options string
	files   []settingsFile
}

// reach says which folders' copies of a file a tool reads. The zero value is
// where the tool runs, the folders that it is given, and those above them.
type reach int

const (
	// below adds the folders under those, unless they are new.
	below reach = iota + 1
	// everywhere adds the new folders too.
	everywhere
)

// settingsFile is a file that decides what a tool checks.
type settingsFile struct {
	// names are patterns for the end of a path.
	names string
	reach reach
	// keys are those that count, with all under them. Names in a key are separated by
	// slashes, and ** stands for any names at its start. With none, every key counts.
	keys string
	// ignored are names that make a key not count, wherever they are in it.
	ignored string
	// growing are the names of lists that check more when they grow.
	growing string
	// shadows says that even an empty file counts, since the tool then reads no other.
	shadows bool
	// pick, if set, chooses the facts of a file that is a program.
	pick func(document) []fact
}

func toolNamed(program string) *tool { return toolsByProgram()[program] }

// useTool records the settings of a tool. It opens only files that changed.
func (w *walker) useTool(t *tool, args []string, sh *shell) {
	name, _, _ := strings.Cut(t.programs, " ")
	if !w.firstVisit(slices.Concat([]string{"tool", t.programs, sh.dir}, args)...) {
		return
	}
	folders := []string{sh.dir}
	for _, arg := range args {
		if plainWord().MatchString(arg) && arg[0] != '-' {
			folders = append(folders, sh.locate(arg))
		}
	}
	detail := "reads these settings of " + name + ", and they changed"
	given := optionValues(args, setOf(t.options))
	for _, option := range given {
		if file := sh.locate(option); w.isChanged(file) {
			w.recordSettings(file, t.fileLike(file), detail)
		}
	}
	for _, file := range w.changedSettings(t) {
		for _, kind := range t.files {
			if folder, ok := kind.folderOf(file); ok && w.reaches(kind.reach, folders, folder) {
				w.recordSettings(file, kind, detail)
			}
		}
	}
	switch name {
	case "tsc":
		w.followTSConfigs(given, sh, t.files[0], detail)
	case "tox":
		w.followTox(sh)
	case "go":
		w.recordNewModules(sh)
	}
	for used := range strings.FieldsSeq(t.uses) {
		w.useTool(toolNamed(used), nil, sh)
	}
}

// changedSettings returns the changed files that have the name of one of a tool's.
func (w *walker) changedSettings(t *tool) []string {
	files, known := w.settingsFiles[t]
	if known {
		return files
	}
	for _, file := range w.changedPaths {
		isNamed := func(kind settingsFile) bool {
			_, ok := kind.folderOf(file)
			return ok
		}
		if slices.ContainsFunc(t.files, isNamed) && !inFolder(file, fixtureFolders) {
			files = append(files, file)
		}
	}
	w.settingsFiles[t] = files
	return files
}

// folderOf returns the folder whose settings a file holds, if it has one of the names.
func (kind settingsFile) folderOf(file string) (string, bool) {
	for name := range strings.FieldsSeq(kind.names) {
		folder := path.Dir(file)
		for range strings.Count(name, "/") {
			folder = path.Dir(folder)
		}
		if matches(name, strings.TrimPrefix(file, folder+"/")) {
			return folder, true
		}
	}
	return "", false
}

// fileLike returns how to read a file that an option names.
func (t *tool) fileLike(file string) settingsFile {
	for _, kind := range t.files {
		if _, ok := kind.folderOf(file); ok {
			return kind
		}
	}
	return settingsFile{}
}

func (w *walker) reaches(r reach, folders []string, folder string) bool {
	return slices.ContainsFunc(folders, func(used string) bool {
		return isWithin(used, folder) || isWithin(folder, used) && (r == everywhere || r == below && w.hadFolder(folder))
	})
}

func (w *walker) recordSettings(file string, kind settingsFile, detail string) {
	doc, exists := w.open(file)
	read := readerFor(file)
	var facts []fact
	switch {
	case !exists:
		// Settings that go with all of their folder leave nothing unchecked.
		if w.earlier != nil && path.Dir(file) != "." && len(w.glob(path.Dir(file)+"/**/*")) == 0 {
			return
		}
	case kind.pick != nil:
		facts = kind.pick(doc)
	case read == nil:
		facts = sourceFacts(doc)
	default:
		facts = kind.facts(w.settingsOf(doc, read))
	}
	if exists && kind.shadows {
		facts = append(facts, fact{path: file, text: "exists"})
	}
	w.record(file+" "+kind.keys+" "+detail, detail, facts)
}

// readerFor returns nil for a file that is a program.
func readerFor(file string) reader {
	name := path.Base(file)
	switch extension := extensionOf(strings.TrimSuffix(name, ".dist")); {
	case extension == ".json" || extension == ".jsonc":
		return readJSON
	case extension == ".toml" || strings.HasSuffix(file, ".cargo/config"):
		return readTOML
	case extension == ".yml" || extension == ".yaml":
		return readYAML
	case extension == ".xml" || extension == ".runsettings" || strings.HasSuffix(extension, "proj") || extension == ".props":
		return readXML
	case iniExtensions[extension] || name == "pylintrc":
		return readINI
	case languages[extension] != nil || name == "Rakefile":
		return nil
	case strings.HasSuffix(name, "rc") && name != ".shellcheckrc":
		return readJSONOrYAML
	}
	return readWords
}

var iniExtensions = setOf(".ini .cfg .properties .coveragerc .flake8 .pylintrc .npmrc")

func (kind settingsFile) facts(all settings) []fact {
	ignored := setOf(kind.ignored + " $schema")
	growing := setOf(kind.growing)
	var facts []fact
	for i, s := range all {
		if !kind.counts(s.key) || slices.ContainsFunc(s.key, func(name string) bool { return ignored[name] }) {
			continue
		}
		f := s.fact()
		if slices.ContainsFunc(s.key, func(name string) bool { return growing[name] }) && !slices.ContainsFunc(s.key, exclusionName().MatchString) {
			// Such a list narrows a check when it first appears.
			if i == 0 || !slices.Equal(all[i-1].key, s.key) {
				facts = append(facts, fact{path: f.path, findLine: f.findLine, text: strings.Join(s.key, ".")})
			}
			f.harmless = !strings.HasPrefix(s.value, "!")
		}
		facts = append(facts, f)
	}
	return facts
}

func (kind settingsFile) counts(key []string) bool {
	for pattern := range strings.FieldsSeq(kind.keys) {
		rest, anywhere := strings.CutPrefix(pattern, "**/")
		names := strings.Split(rest, "/")
		for start := 0; start+len(names) <= len(key) && (start == 0 || anywhere); start++ {
			if slices.EqualFunc(names, key[start:start+len(names)], matches) {
				return true
			}
		}
	}
	return kind.keys == ""
}

// followTSConfigs records the files that tsconfig.json extends or refers to.
func (w *walker) followTSConfigs(given []string, sh *shell, kind settingsFile, detail string) {
	if !slices.ContainsFunc(w.changedPaths, func(file string) bool { return extensionOf(file) == ".json" }) {
		return
	}
	queue := []string{sh.locate("tsconfig.json")}
	for _, name := range given {
		queue = append(queue, sh.locate(name))
	}
	for i := 0; i < len(queue) && w.step(); i++ {
		file := queue[i]
		if extensionOf(file) != ".json" {
			queue = append(queue, file+".json", file+"/tsconfig.json")
		} else if w.firstVisit("tsconfig", file) {
			w.recordSettings(file, kind, detail)
			doc, _ := w.open(file)
			all := w.settingsOf(doc, readJSON)
			for _, s := range slices.Concat(all.under("extends"), all.under("references", "path")) {
				queue = append(queue, path.Join(path.Dir(file), s.value))
			}
		}
	}
}

func (w *walker) followTox(sh *shell) {
	doc, _ := w.openNearest(sh.dir, "tox.ini")
	for _, s := range w.settingsOf(doc, readINI) {
		if len(s.key) == 2 && strings.HasPrefix(s.key[1], "commands") {
			w.runShell(strings.ReplaceAll(s.value, "{toxinidir}", "."), newShell(path.Dir(doc.path)))
		}
	}
}

// recordNewModules notes a go.mod in an existing folder, which takes that folder out of ./...
func (w *walker) recordNewModules(sh *shell) {
	for _, file := range w.changedPaths {
		folder := path.Dir(file)
		if path.Base(file) != "go.mod" || folder == sh.dir || !isWithin(folder, sh.dir) || inFolder(file, fixtureFolders) || !w.hadFolder(folder) {
			continue
		}
		var facts []fact
		if w.entry(file).Mode != "" {
			facts = []fact{{path: file, text: "exists", mayGo: true}}
		}
		w.record("module "+file, "no longer reaches this folder, which is now a module of its own", facts)
	}
}
