package session

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"drover/agents/agy"
)

// reader reports the rows of a turn: the conversation's, and its subagents'.
type reader struct {
	folder string
	report func(agy.Report)
	// followed starts with the conversation itself, once that is known.
	followed []*database
	// older are the conversations that were there before a new one was begun.
	older map[string]bool
	// prompt is nil until it has been typed, and taken is set by its row.
	prompt *agy.Sent
	taken  bool
	// printed holds the unfinished rows, which often change without showing it.
	printed map[place]agy.Row
}

type place struct {
	conversation string
	index        int
}

var errNoConversation = errors.New("the conversation has no database")

func (r *reader) begin(ctx context.Context, conversation string) error {
	r.older = map[string]bool{}
	r.printed = map[place]agy.Row{}
	if conversation == "" {
		for _, id := range conversationsIn(r.folder) {
			r.older[id] = true
		}
		return nil
	}
	own := newDatabase(r.folder, conversation)
	if ok, _ := own.open(); !ok || !conversationID().MatchString(conversation) {
		return errNoConversation
	}
	r.follow(own)
	return own.skipHistory(ctx)
}

func (r *reader) follow(own *database) {
	r.followed = append(r.followed, own)
	r.report(agy.Report{Event: agy.Opened, Conversation: own.id})
}

func (r *reader) close() {
	for _, d := range r.followed {
		d.close()
	}
}

// lastIndex is as of the last look.
func (r *reader) lastIndex() int {
	if r.followed == nil {
		return -1
	}
	return r.followed[0].last
}

// look reports whether any row has changed.
func (r *reader) look(ctx context.Context) (changed bool, err error) {
	if r.followed == nil {
		return r.discover(ctx)
	}
	// The list grows as subagents are named.
	for i := 0; i < len(r.followed); i++ {
		rows, failure := r.followed[i].changes(ctx)
		r.print(r.followed[i], rows)
		changed = changed || len(rows) > 0
		err = errors.Join(err, failure)
	}
	return changed, err
}

// discover finds a new conversation, whose id is not on screen, by the prompt in it.
func (r *reader) discover(ctx context.Context) (found bool, err error) {
	if r.prompt == nil {
		return false, nil
	}
	for _, id := range conversationsIn(r.folder) {
		if r.older[id] {
			continue
		}
		d := newDatabase(r.folder, id)
		rows, failure := d.changes(ctx)
		if slices.ContainsFunc(rows, r.prompt.ShownBy) {
			r.follow(d)
			r.print(d, rows)
			return true, failure
		}
		d.close()
		// One that opens with another message is another task's.
		r.older[id] = slices.ContainsFunc(rows, func(row agy.Row) bool { return row.Type == agy.UserRow && row.Finished() })
		err = errors.Join(err, failure)
	}
	return false, err
}

func (r *reader) print(from *database, rows []agy.Row) {
	for _, row := range rows {
		at := place{from.id, row.Index}
		if !reflect.DeepEqual(r.printed[at], row) {
			r.report(agy.Report{Event: agy.Recorded, Conversation: from.id, Row: &row})
		}
		r.printed[at] = row
		if row.Finished() {
			delete(r.printed, at)
		}
		r.taken = r.taken || from == r.followed[0] && r.prompt != nil && r.prompt.ShownBy(row)
		for _, child := range row.Children {
			if !slices.ContainsFunc(r.followed, func(d *database) bool { return d.id == child }) {
				r.followed = append(r.followed, newDatabase(r.folder, child))
			}
		}
	}
}
