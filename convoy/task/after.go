package task

import "slices"

// MostPredecessors is how many tasks one task may wait for.
const MostPredecessors = 100

// HoldAfterConflict is for a task whose predecessors' work does not fit together.
const HoldAfterConflict Hold = "after_conflict"

// After makes a task follow one or more others. [AfterAll] builds one.
type After struct {
	// Task is the first of them, and Also holds the rest.
	Task ID   `json:"task"`
	Also []ID `json:"also,omitempty"`
	// Merged waits until they are merged, not just ready.
	Merged bool `json:"merged,omitempty"`
}

// AfterAll follows every task that is listed. One that is listed twice counts once.
func AfterAll(ids []ID, merged bool) After {
	var after After
	seen := map[ID]bool{"": true}
	for _, id := range ids {
		switch {
		case seen[id]:
		case after.Task == "":
			after.Task = id
			after.Merged = merged
		default:
			after.Also = append(after.Also, id)
		}
		seen[id] = true
	}
	return after
}

// Tasks lists all the tasks to follow.
func (a After) Tasks() []ID {
	if a.Task == "" {
		return slices.Clone(a.Also)
	}
	return append([]ID{a.Task}, a.Also...)
}

// Equal reports whether two values ask for the same.
func (a After) Equal(b After) bool { return a.Merged == b.Merged && slices.Equal(a.Tasks(), b.Tasks()) }

// Without returns a with one task left out.
func (a After) Without(id ID) After {
	return AfterAll(slices.DeleteFunc(a.Tasks(), func(other ID) bool { return other == id }), a.Merged)
}

// Predecessors returns the tasks that t waits for.
func (t *Task) Predecessors() []ID { return t.After.Tasks() }

// Continues returns the one task whose work t takes further, and which may land with t's.
// It is "" if there is none, and for a task that merges only after those in BuiltOn.
func (t *Task) Continues() ID {
	if len(t.After.Also) > 0 || len(t.BuiltOn) > 0 {
		return ""
	}
	return t.After.Task
}
