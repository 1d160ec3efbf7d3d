package tasklist

import (
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// column is what the cells under a name hold.
type column int

const (
	otherColumn column = iota
	// A prompt is made of these three, in this order.
	titleColumn
	taskColumn
	detailColumn
	projectColumn
	agentColumn
	modelColumn
	idColumn
	afterColumn
	doneColumn
	statusColumn
)

func columnOf(name string) column {
	switch strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(strings.Trim(name, " :?"))) {
	case "title", "summary", "name", "subject", "task name", "task title":
		return titleColumn
	case "prompt", "prompts", "task", "tasks", "todo", "to do":
		return taskColumn
	case "description", "task description", "details", "body", "instructions":
		return detailColumn
	case "project", "project name", "repo", "repository":
		return projectColumn
	case "agent":
		return agentColumn
	case "model":
		return modelColumn
	case "id", "task id", "#", "no", "no.", "number", "key":
		return idColumn
	case "after", "depends on", "depends", "dependencies", "blocked by":
		return afterColumn
	case "done", "completed":
		return doneColumn
	case "status", "state":
		return statusColumn
	}
	return otherColumn
}

// knownColumns counts the cells that name a column, and is 0 unless one of those holds the task.
func knownColumns(cells []string) (known int) {
	holdsTask := false
	for _, cell := range cells {
		kind := columnOf(cell)
		holdsTask = holdsTask || kind == titleColumn || kind == taskColumn || kind == detailColumn
		if kind != otherColumn {
			known++
		}
	}
	if !holdsTask {
		return 0
	}
	return known
}

var (
	finished = []string{"done", "closed", "complete", "completed", "finished", "fixed", "resolved", "merged", "cancelled", "canceled"}
	yes      = []string{"yes", "y", "true", "1", "x", "[x]", "✓", "✔", "☑", "✅"}
	no       = []string{"no", "n", "false", "0", "-", "[ ]", "☐", "open", "todo"}
)

func (h header) entryOf(r row) *entry {
	e := &entry{}
	e.Line = r.line
	var parts [detailColumn + 1][]string
	for i, cell := range r.cells {
		if cell == "" {
			continue
		}
		if i >= len(h.names) {
			e.Problem = "It has more cells than the header; put quotes round a cell that has a comma or a semicolon in it."
			parts[detailColumn] = append(parts[detailColumn], cell)
			continue
		}
		switch kind := columnOf(h.names[i]); kind {
		case otherColumn:
			parts[kind] = append(parts[kind], strings.TrimPrefix(h.names[i]+": "+cell, ": "))
		case titleColumn, taskColumn, detailColumn:
			parts[kind] = append(parts[kind], cell)
		default:
			e.setCell(kind, cell)
		}
	}
	own := slices.Concat(parts[titleColumn:]...)
	if len(own) == 0 && e.Problem == "" {
		e.Problem = "Its row does not say what to do; fill it in, or delete it."
		e.Prompt = strings.Join(r.cells, " ")
		return e
	}
	if len(parts[otherColumn]) > 0 {
		own = append(own, strings.Join(parts[otherColumn], "\n"))
	}
	e.Prompt = strings.Join(slices.Compact(own), "\n\n")
	return e
}

func (e *entry) setCell(kind column, cell string) {
	word := strings.ToLower(cell)
	switch kind {
	case projectColumn:
		e.Project = cell
	case agentColumn:
		e.setAgent(cell)
	case modelColumn:
		e.Model = cell
	case idColumn:
		e.label = cell
	case afterColumn:
		e.after = append(e.after, cell)
	case statusColumn:
		if slices.Contains(finished, word) {
			e.skipped = word
		}
	case doneColumn:
		if slices.Contains(yes, word) || slices.Contains(finished, word) {
			e.skipped = "done"
		} else if !slices.Contains(no, word) {
			e.Problem = fmt.Sprintf("Drover cannot tell whether “%s” means done; write yes or no.", task.OneLine(cell, 40))
		}
	}
}
