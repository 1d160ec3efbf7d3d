package task

// Weakening is a change after which passing checks may prove less than they did.
type Weakening struct {
	// ID is a digest of the change itself. It survives line shifts, a moved base and
	// unrelated edits to the file, and differs once the weakened part changes again.
	ID   string   `json:"id"`
	Kind FlagKind `json:"kind"`
	Path string   `json:"path"`
	// Line is on the old side for something that was removed, and 0 for the whole file.
	Line   int    `json:"line,omitempty"`
	Detail string `json:"detail"`
	// Task is set if the change is in the work of an earlier task, which this one follows.
	Task ID `json:"task,omitempty"`
}

// Holds reports whether a flag of this kind keeps work from landing until the user has looked.
func (k FlagKind) Holds() bool {
	return k == FlagCheckChanged || k == FlagTestDeleted || k == FlagTestSkipped
}
