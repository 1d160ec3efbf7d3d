package tasklist

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/api"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// entry is an item, a section or a row, whether or not it gives a task.
type entry struct {
	api.BatchItem
	// label is the number that is written ahead of it, or the id of a row.
	label string
	// prefix is the word ahead of a colon at its start, which may be a project.
	prefix string
	// after names the entries that it waits for, as the text does.
	after []string
	// perhapsAfter are words after "after:" that stay in the prompt, since they may be a sentence of it.
	perhapsAfter []string
	// skipped says why it gives no task.
	skipped string
}

// division is a text that has been divided, before its entries are numbered.
type division struct {
	api.BatchList
	entries []*entry
}

const titleWidth = 72

func (d *division) skip(line int, text, why string) {
	d.Skipped = append(d.Skipped, api.SkippedItem{Line: line, Title: task.OneLine(text, titleWidth), Why: why})
}

// list numbers the entries, and finds what each waits for.
func (d *division) list() (api.BatchList, error) {
	open := 0
	for _, e := range d.entries {
		if e.Prompt == "" {
			e.skipped = cmp.Or(e.skipped, "empty")
		}
		if e.skipped == "" {
			open++
		}
	}
	switch {
	case open > task.MaxBatch:
		return api.BatchList{}, refuse("The list has %d tasks, and a batch has at most %d; split it.", open, task.MaxBatch)
	case open == 0 && len(d.entries) > 0:
		return api.BatchList{}, refuse("Nothing is left to do: every item of the list is ticked, done or empty.")
	case open == 0:
		return api.BatchList{}, refuse("The list has no items; add a line for each task.")
	}
	names := d.number()
	prefixesNameProjects := slices.ContainsFunc(d.entries, func(e *entry) bool { return e.prefix != "" && e.Project != "" })
	for i, e := range d.entries {
		if e.skipped != "" {
			d.skip(e.Line, firstLine(e.Prompt), e.skipped)
			continue
		}
		if prefixesNameProjects && e.prefix != "" && e.Project == "" {
			d.Notes = append(d.Notes, fmt.Sprintf("Item %d starts with “%s”, which is no project, so it goes to the batch's own.", e.Number, task.OneLine(e.prefix, titleWidth)))
		}
		for _, written := range e.perhapsAfter {
			if names[nameOf(written)] != nil {
				e.after = append(e.after, written)
			} else {
				d.Notes = append(d.Notes, fmt.Sprintf("Item %d does not wait for “%s”, which is no item of the list. Those words stay in its prompt.", e.Number, task.OneLine(written, titleWidth)))
			}
		}
		for _, written := range e.after {
			d.follow(i, written, names)
		}
		e.Title = task.TitleOf(e.Prompt)
		d.Items = append(d.Items, e.BatchItem)
	}
	slices.SortStableFunc(d.Skipped, func(a, b api.SkippedItem) int { return cmp.Compare(a.Line, b.Line) })
	return d.BatchList, nil
}

// number gives each entry the number that is written ahead of it if all have their own, and otherwise its place.
// It returns the entries that each number, label and first line may mean.
func (d *division) number() map[string][]*entry {
	written := map[int]bool{}
	labels := map[string]bool{}
	for _, e := range d.entries {
		labels[e.label] = true
		if n, err := strconv.Atoi(e.label); err == nil && n > 0 {
			written[n] = true
		}
	}
	names := map[string][]*entry{}
	for i, e := range d.entries {
		e.Number = i + 1
		if len(written) == len(d.entries) {
			e.Number, _ = strconv.Atoi(e.label)
		}
		known := []string{strconv.Itoa(e.Number), nameOf(firstLine(e.Prompt))}
		// Markdown lets every item be written as "1.", which then names none of them.
		if len(labels) > 1 {
			known = append(known, nameOf(e.label))
		}
		slices.Sort(known)
		for _, name := range slices.Compact(known) {
			names[name] = append(names[name], e)
		}
	}
	return names
}

func nameOf(written string) string { return strings.ToLower(strings.Trim(written, " \t#.\"“”")) }

var (
	betweenNames = lazy.Regexp(`\s*(?:[,;&]|\band\b)\s*`)
	onlyNumbers  = lazy.Regexp(`^[\d#\s]+$`)
)

const previous = "previous"

// follow makes the entry at an index wait for those that are written after "after".
func (d *division) follow(at int, written string, names map[string][]*entry) {
	e := d.entries[at]
	wanted := []string{written}
	if names[nameOf(written)] == nil {
		wanted = splitNames(written)
	}
	for _, name := range wanted {
		meant := names[nameOf(name)]
		if nameOf(name) == previous && at > 0 {
			meant = d.entries[at-1 : at]
		}
		switch {
		case len(meant) == 0:
			e.Problem = fmt.Sprintf("It waits for “%s”, which is no item of the list; give that item's number or its first line.", task.OneLine(name, titleWidth))
		case len(meant) > 1:
			e.Problem = fmt.Sprintf("It waits for “%s”, which may be the item on line %d or on line %d; give every item a number of its own.", task.OneLine(name, titleWidth), meant[0].Line, meant[1].Line)
		case meant[0].skipped == "" && !slices.Contains(e.After, meant[0].Number):
			e.After = append(e.After, meant[0].Number)
		}
	}
}

func splitNames(written string) (names []string) {
	for _, part := range betweenNames().Split(written, -1) {
		if onlyNumbers().MatchString(part) {
			names = append(names, strings.Fields(part)...)
		} else if part != "" {
			names = append(names, part)
		}
	}
	return names
}

// setAgent reads ID or ID:MODEL.
func (e *entry) setAgent(written string) {
	id, model, _ := strings.Cut(written, ":")
	e.Agent = task.AgentID(strings.ToLower(id))
	e.Model = cmp.Or(e.Model, model)
}
