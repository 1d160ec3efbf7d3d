package weakened

import (
	"path"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

// justfile is a justfile with all that it imports.
type justfile struct {
	dir     string
	first   string
	recipes map[string]*justRecipe
	// definitions are variables and aliases.
	definitions map[string]makeLine
	settings    []makeLine
	modules     map[string]string
}

type justRecipe struct {
	attributes, body []makeLine
	header           makeLine
	dependencies     string
}

var (
	justDefinition = lazy.Regexp(`^(export\s+|alias\s+)?([\w-]+)\s*:=\s*(.*)`)
	justHeader     = lazy.Regexp(`^@?([\w-]+)(?:[^:'"]|'[^']*'|"[^"]*")*:(.*)`)
	interpolation  = lazy.Regexp(`\{\{\s*(.*?)\s*\}\}`)

	justFileOptions = setOf("-f --justfile")
)

func (w *walker) runJust(args []string, sh *shell) {
	var doc document
	var ok bool
	files := optionValues(args, justFileOptions)
	if files != nil {
		doc, ok = w.open(sh.locate(files[0]))
	} else {
		doc, ok = w.openNearest(sh.dir, "justfile", "Justfile", ".justfile", "JUSTFILE")
	}
	j := &justfile{dir: path.Dir(doc.path), recipes: map[string]*justRecipe{}, definitions: map[string]makeLine{}, modules: map[string]string{}}
	if ok {
		w.readJustfile(j, doc, set{})
	}
	names := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") || slices.Contains(files, arg)
	})
	if len(names) == 0 {
		names = []string{""}
	}
	module, rest, _ := strings.Cut(names[0], "::")
	if file := j.modules[module]; file != "" {
		w.run(slices.Concat([]string{"just", "-f", top + "/" + file}, strings.Fields(rest), names[1:]), sh)
		return
	}
	for _, name := range names {
		w.runJustRecipe(j, "just in "+sh.dir+" "+strings.Join(files, " "), name)
	}
}

func (w *walker) readJustfile(j *justfile, doc document, read set) {
	read[doc.path] = true
	var current *justRecipe
	var attributes []makeLine
	var lastDefined string
	for _, line := range joinedLines(doc) {
		trimmed := strings.TrimSpace(line.text)
		indented := hasAnyPrefix(line.text, " ", "\t")
		if trimmed == "" || trimmed[0] == '#' && (!indented || !strings.HasPrefix(trimmed, "#!")) {
			continue
		}
		if indented && current != nil {
			current.body = append(current.body, line)
			continue
		}
		current = nil
		line.text = scan(trimmed+"\n.", shellLike)[0].text
		words := strings.Fields(line.text)
		definition := justDefinition().FindStringSubmatch(line.text)
		header := justHeader().FindStringSubmatch(line.text)
		switch {
		case definition != nil:
			if strings.HasPrefix(definition[1], "export") && toolVariable().MatchString(definition[2]) {
				j.settings = append(j.settings, line)
			}
			lastDefined = definition[2]
			line.text = definition[3]
			j.definitions[lastDefined] = line
		case words[0] == "set" && len(words) > 1 && !strings.HasSuffix(line.text, ":"):
			j.settings = append(j.settings, line)
		case line.text[0] == '[':
			if !hasAnyPrefix(line.text, "[doc", "[group", "[private") {
				attributes = append(attributes, line)
			}
		case header != nil && !indented:
			current = &justRecipe{attributes: attributes, header: line, dependencies: header[2]}
			if twin := j.recipes[header[1]]; twin != nil {
				// Each system may have its own recipe of one name.
				current.body = slices.Concat(twin.attributes, twin.body)
			}
			attributes = nil
			j.recipes[header[1]] = current
			if j.first == "" {
				j.first = header[1]
			}
		case hasAnyPrefix(words[0], "import") && len(words) == 2:
			if imported, ok := w.open(path.Join(path.Dir(doc.path), strings.Trim(words[1], `"'`))); ok && !read[imported.path] {
				w.readJustfile(j, imported, read)
			}
		case hasAnyPrefix(words[0], "mod") && len(words) > 1:
			name := words[1]
			module, _ := w.openFirst(path.Dir(doc.path), strings.Trim(words[len(words)-1], `"'`), name+".just", name+"/mod.just", name+"/justfile")
			j.modules[name] = module.path
		case lastDefined != "" && len(j.definitions[lastDefined].text) < longestValue:
			// An expression may go on for several lines.
			continued := j.definitions[lastDefined]
			continued.text += " " + line.text
			j.definitions[lastDefined] = continued
		default:
			w.cannotParse(doc.path)
		}
	}
}

func (w *walker) runJustRecipe(j *justfile, scope, name string) {
	partName := scope + " recipe " + name
	if !w.firstVisit(partName) || !w.step() {
		return
	}
	var facts, settings []fact
	for _, line := range j.settings {
		settings = append(settings, lineFacts(line.path, []sourceLine{{number: line.number, text: line.text}}, shellLike)...)
	}
	w.record(scope+" settings", "uses this justfile, and the way it runs recipes changed", settings)
	if alias, ok := j.definitions[name]; ok && j.recipes[name] == nil {
		name = alias.text
	} else if name == "" {
		name = j.first
	}
	recipe := j.recipes[name]
	if recipe == nil {
		w.record(partName, "runs this recipe, and it changed", nil)
		return
	}
	used := identifier().FindAllString(recipe.header.text, -1)[1:]
	for _, line := range append(slices.Clone(recipe.attributes), recipe.header) {
		facts = append(facts, lineFacts(line.path, []sourceLine{{number: line.number, text: strings.TrimPrefix(line.text, "@")}}, shellLike)...)
	}
	isScript := len(recipe.body) > 0 && strings.HasPrefix(strings.TrimSpace(recipe.body[0].text), "#!")
	var commands []string
	for _, line := range recipe.body {
		command := strings.TrimLeft(line.text, "@ \t")
		for _, f := range commandFacts(interpolation().ReplaceAllString(command, "{{$1}}"), j.dir, line.fact("")) {
			f.harmless = f.harmless && !isScript
			facts = append(facts, f)
		}
		if strings.HasPrefix(command, "#!") {
			facts = append(facts, line.fact(command))
		}
		used = append(used, identifier().FindAllString(command, -1)...)
		commands = append(commands, interpolation().ReplaceAllStringFunc(strings.TrimLeft(command, "-@"), func(reference string) string {
			if strings.Contains(reference, "_directory()") {
				return path.Join(top, j.dir)
			}
			return strings.Trim(j.definitions[strings.Trim(reference, "{} ")].text, `"'`)
		}))
	}
	w.record(partName, "runs this recipe, and it changed", facts)
	w.useJustVariables(j, scope, used)
	for _, dependency := range identifier().FindAllString(quoted().ReplaceAllString(recipe.dependencies, ""), -1) {
		w.runJustRecipe(j, scope, dependency)
	}
	if isScript {
		commands = []string{strings.Join(commands, "\n")}
	}
	for _, command := range commands {
		w.runShell(command, newShell(j.dir))
	}
}

func (w *walker) useJustVariables(j *justfile, scope string, names []string) {
	for _, name := range names {
		line, defined := j.definitions[name]
		if defined && !isVersion(name, line.text) && w.firstVisit(scope, "variable", name) {
			w.record(scope+" variable "+name, variableChanged, lineFacts(line.path, []sourceLine{{number: line.number, text: line.text}}, shellLike))
			w.useJustVariables(j, scope, identifier().FindAllString(line.text, -1))
		}
	}
}
