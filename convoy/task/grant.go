package task

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Grant allows requests without asking. A task or a project holds it.
type Grant struct {
	// ID names it for revoking. Grants stored before 0.4.0 have none.
	ID string `json:"id,omitempty"`
	Request
	// Prefix says that Target is only how a command starts, and that any arguments may follow.
	Prefix bool `json:"prefix,omitempty"`
	// Start is the folder of the repository from which a project's grant takes its paths.
	Start string `json:"start,omitempty"`
	// Attempt is the only attempt that it holds for, or 0 for all.
	Attempt int `json:"attempt,omitempty"`
}

// HeldBy returns the grant with its id, given that of the task or project that holds it.
func (g Grant) HeldBy(holder string) Grant {
	if g.ID == "" {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %#v", holder, g))
		g.ID = fmt.Sprintf("%x", sum[:4])
	}
	return g
}

// WithGrant adds a grant to a holder's list, once.
func WithGrant(grants []Grant, holder string, g Grant) []Grant {
	g = g.HeldBy(holder)
	if slices.Contains(grants, g) {
		return grants
	}
	return append(grants, g)
}

// GrantsInForce returns the task's own grants that hold for its last attempt.
func (t *Task) GrantsInForce() []Grant {
	return slices.DeleteFunc(slices.Clone(t.Grants), func(g Grant) bool { return g.Attempt != 0 && g.Attempt != t.Last().Number })
}

// Covers says in words what the grant allows. Its target follows.
func (g Grant) Covers() string {
	wish := g.Wish()
	if g.Prefix {
		wish = "run commands" + g.beyondSandbox() + " that start with"
	}
	if !g.Prefix && !g.WishNamesPermission() {
		wish += " (" + OneLine(g.Permission, 80) + ")"
	}
	if folder := g.ExactFolder(); folder != "" {
		wish += ", in " + folder
	}
	if g.Start != "" {
		wish += ", for tasks that start in " + strconv.Quote(g.Start)
	}
	return strings.ToUpper(wish[:1]) + wish[1:]
}
