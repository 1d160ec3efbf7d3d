package tasklist

import (
	"cmp"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// outline is a document with what its headings mean.
type outline struct {
	*document
	isProject func(string) bool
	// title is the index of the block that is the document's title, or -1.
	title int
	// projects holds the project that a block names, by the block's index.
	projects map[int]string
	// level is that of the headings which would each begin a task, or 0 if there are none.
	level int
}

func (r Reader) readMarkdown(text string) (*division, error) {
	d, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	o := &outline{document: d, isProject: r.IsProject, title: -1, projects: map[int]string{}}
	o.splitBlocks()
	o.readHeadings()
	format := r.Format
	if format == "" {
		if format, err = o.format(); err != nil {
			return nil, err
		}
	}
	found := &division{BatchList: api.BatchList{Format: format}}
	if o.title >= 0 {
		found.Title = d.blocks[o.title].heading
	}
	if format == api.FormatSections {
		return found, o.readSections(found)
	}
	return found, o.readItems(found)
}

func (o *outline) readHeadings() {
	var headings []int
	counts := map[int]int{}
	for i, b := range o.blocks {
		if b.kind == headingBlock {
			headings = append(headings, i)
			counts[b.level]++
		}
	}
	if len(headings) > 0 && o.blocks[headings[0]].level == 1 && counts[1] == 1 {
		o.title = headings[0]
	}
	for _, i := range headings {
		if project := o.projectIn(o.blocks[i].heading); project != "" {
			o.projects[i] = project
			continue
		}
		level := o.blocks[i].level
		if i != o.title && o.level != 2 && (o.level == 0 || level == 2 || level < o.level) {
			o.level = level
		}
	}
	// Where the headings only name projects and have no lists, the text under each is its task.
	if o.level == 0 && len(headings) > 1 && !slices.ContainsFunc(o.blocks, isItem) {
		o.level = o.blocks[headings[len(headings)-1]].level
	}
}

var projectLabel = lazy.Regexp(`(?i)^(?:project|repo|repository): *(\S.*)$`)

// projectIn returns the project that a heading or a label is, or "".
func (o *outline) projectIn(label string) string {
	name := plainName(label)
	if found := projectLabel().FindStringSubmatch(name); found != nil {
		return plainName(found[1])
	}
	if name != "" && !strings.Contains(name, "\n") && o.isProject(name) {
		return name
	}
	return ""
}

// plainName takes the emphasis and the colon from round a name.
func plainName(written string) string { return strings.Trim(written, " \t*`:\"") }

// format tells a list from sections, and refuses a document that may be either.
func (o *outline) format() (api.ListFormat, error) {
	var items, boxes, headings, sections, proseUnderHeadings int
	// bare is the first item that has no text between it and the heading above, or that is above all sections.
	var bare *block
	inSection := false
	introduced := false
	underProject := false
	for i, b := range o.blocks {
		switch b.kind {
		case headingBlock:
			underProject = o.projects[i] != "" && i != o.title
			if b.level <= o.level || underProject {
				inSection = b.level == o.level && !underProject
				introduced = false
			}
			if i != o.title {
				headings++
			}
			if b.level == o.level {
				sections++
			}
		case proseBlock, codeBlock:
			introduced = inSection
			if inSection {
				proseUnderHeadings++
			}
		case itemBlock:
			if inSection && settingLine().MatchString(o.lines[b.from]) {
				continue
			}
			if underProject {
				return api.FormatList, nil
			}
			items++
			if _, first := splitMarker(o.lines[b.from]); box().MatchString(first) {
				boxes++
			}
			if !introduced && bare == nil {
				bare = &o.blocks[i]
			}
		}
	}
	firstItem := slices.IndexFunc(o.blocks, isItem)
	headingBelow := firstItem >= 0 && slices.ContainsFunc(o.blocks[firstItem:], func(b block) bool { return b.kind == headingBlock })
	// isTitled is a list with one heading above it. Under a title, a heading with text of its own may be a task.
	isTitled := headings == 1 && !headingBelow && (o.title < 0 || proseUnderHeadings == 0 || boxes == items)
	switch {
	case items == 0 && o.level == 0:
		return "", errProse
	case items > 0 && (o.level == 0 || isTitled || boxes == items && proseUnderHeadings == 0):
		return api.FormatList, nil
	case sections == 1 && bare == nil && (items > 0 || headings > 2):
		return "", refuse("The text has one section with several parts, so it may be one task or many. " +
			"Choose with --format sections or --format list, or give each task a ## heading.")
	case bare == nil:
		return api.FormatSections, nil
	}
	return "", refuse("The text has both sections and a list (line %d), so a task may be a section or an item. "+
		"Choose with --format sections or --format list, or take out the headings.", bare.from+1)
}

// scope follows the headings above a place in the document.
type scope struct {
	// projects holds the project that the heading of each level names.
	projects [7]string
}

func (s *scope) enter(level int, project string) {
	clear(s.projects[level:])
	s.projects[level] = project
}

func (s *scope) project() string {
	for _, project := range slices.Backward(s.projects[:]) {
		if project != "" {
			return project
		}
	}
	return ""
}

// groupProjects returns the project of each heading that groups tasks. A heading beside others that
// name projects is taken for one too, so that a misspelt name does not send its tasks elsewhere.
func (o *outline) groupProjects() map[int]string {
	levels := map[int]bool{}
	for i := range o.projects {
		levels[o.blocks[i].level] = true
	}
	projects := map[int]string{}
	for i, b := range o.blocks {
		if o.projects[i] != "" {
			projects[i] = o.projects[i]
		} else if b.kind == headingBlock && levels[b.level] {
			projects[i] = plainName(b.heading)
		}
	}
	return projects
}

func (o *outline) readSections(found *division) error {
	if o.level == 0 {
		return refuse("The text has no sections; start each task with a ## heading.")
	}
	projects := o.groupProjects()
	var above scope
	for i := 0; i < len(o.blocks); i++ {
		b := o.blocks[i]
		end := i + 1
		for b.level == o.level && end < len(o.blocks) && (o.blocks[end].kind != headingBlock || o.blocks[end].level > o.level) {
			end++
		}
		switch {
		case b.kind == headingBlock && b.level == o.level:
			section := slices.Clone(o.blocks[i:end])
			if o.projects[i] != "" {
				section[0].heading = ""
			}
			found.entries = append(found.entries, o.sectionEntry(section, cmp.Or(o.projects[i], above.project())))
			i = end - 1
		case b.kind == headingBlock && b.level < o.level:
			above.enter(b.level, projects[i])
			if i != o.title && projects[i] == "" {
				found.skip(b.from+1, b.heading, "a heading")
			}
		case b.kind != ruleBlock:
			found.skip(b.from+1, o.textOf(b), "outside the sections")
		}
	}
	return nil
}

var numberedHeading = lazy.Regexp(`^(\d{1,9})[.)] +(.*)$`)

// sectionEntry reads a heading and the blocks under it.
func (o *outline) sectionEntry(blocks []block, project string) *entry {
	head := blocks[0]
	if len(blocks) > 1 && blocks[len(blocks)-1].kind == ruleBlock {
		blocks = blocks[:len(blocks)-1]
	}
	label, first := "", head.heading
	if found := numberedHeading().FindStringSubmatch(first); found != nil {
		label, first = found[1], found[2]
	}
	end := blocks[len(blocks)-1].to
	body := head.to
	// The blank line after the heading stays, as it parts the title from the text.
	for body > head.from+1 && strings.TrimSpace(o.lines[body-1]) == "" {
		body--
	}
	e := o.entryOf(first, body, end, project)
	e.Line = head.from + 1
	e.label = label
	return e
}

// readItems makes an entry of each item. Text that may or may not belong to an item is refused.
func (o *outline) readItems(found *division) error {
	projects := o.groupProjects()
	var above scope
	var heading, labelled string
	// groups holds the heading above each entry, if that is no project.
	var groups []string
	afterItem := false
	for i := 0; i < len(o.blocks); i++ {
		b := o.blocks[i]
		if err := o.checkBullets(b); err != nil {
			return err
		}
		switch b.kind {
		case headingBlock:
			above.enter(b.level, projects[i])
			heading, labelled = "", ""
			afterItem = false
			if i != o.title && projects[i] == "" {
				heading = b.heading
			}
			if (heading != "" || projects[i] != o.projects[i]) && !o.itemsFollow(i) {
				found.skip(b.from+1, b.heading, "a heading with no list")
			}
		case ruleBlock:
			afterItem = false
		case commentBlock:
			found.skip(b.from+1, o.textOf(b), "a comment")
		case itemBlock:
			// Code that follows an item is about that item, indented or not.
			for i+1 < len(o.blocks) && o.blocks[i+1].kind == codeBlock {
				i++
			}
			label, first := splitMarker(o.lines[b.from])
			e := o.entryOf(first, b.from+1, o.blocks[i].to, cmp.Or(b.project, labelled, above.project()))
			e.Line = b.from + 1
			e.label = label
			found.entries = append(found.entries, e)
			groups = append(groups, heading)
			afterItem = true
		default:
			text := o.textOf(b)
			beforeItem := i+1 < len(o.blocks) && o.blocks[i+1].kind == itemBlock
			project := o.projectIn(text)
			switch {
			case beforeItem && project != "":
				labelled = project
			case afterItem && (!beforeItem || !isLabel(text)):
				return strayText(b.from)
			case afterItem && labelled != "":
				// It stands beside a label that names a project, so it is taken for one too.
				labelled = plainName(text)
			case b.joined:
				return strayText(b.from)
			default:
				found.skip(b.from+1, text, "outside the list")
			}
		}
	}
	if len(found.entries) == 0 {
		return refuse(`The text has no list; start each task with "- " on a line of its own.`)
	}
	nameGroups(found, groups)
	return nil
}

// itemsFollow reports whether the next heading or item after a block is an item.
func (o *outline) itemsFollow(at int) bool {
	for _, b := range o.blocks[at+1:] {
		if b.kind == itemBlock || b.kind == headingBlock {
			return b.kind == itemBlock
		}
	}
	return false
}

// nameGroups tells each task the heading that it stood under, which may say what it is about.
// One heading over all of them is the title of the list.
func nameGroups(found *division, groups []string) {
	if len(slices.Compact(slices.Clone(groups))) == 1 {
		found.Title = strings.Join(slices.DeleteFunc([]string{found.Title, groups[0]}, func(part string) bool { return part == "" }), ": ")
		return
	}
	for i, e := range found.entries {
		if groups[i] != "" && e.Prompt != "" {
			e.Prompt += "\n\nThis is listed under “" + task.OneLine(groups[i], 200) + "”."
		}
	}
}

func isLabel(text string) bool {
	return !strings.Contains(text, "\n") && strings.HasSuffix(strings.TrimRight(text, "* \t"), ":")
}

var crampedItem = lazy.Regexp(`^(?:-|\d+[.)])[\pL\[]`)

// checkBullets refuses a line that Markdown takes for text, but that looks like an item.
func (o *outline) checkBullets(b block) error {
	for i := b.from; i < b.to && (b.kind == itemBlock || b.kind == proseBlock); i++ {
		if o.isFlush(i, b) && crampedItem().MatchString(strings.TrimSpace(o.lines[i])) {
			return refuse("Line %d has no space after its bullet or number; add one to make it a task, or indent the line to make it a part of the one above.", i+1)
		}
	}
	return nil
}

func strayText(at int) error {
	return refuse(`Line %d is neither an item nor indented under one. Indent it to make it a part of the task above, start it with "- " to make it a task, or move it above the list.`, at+1)
}
