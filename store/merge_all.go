package store

import (
	"time"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

var mergeAllKey = []byte("merge_all")

// MergeAll is what the next engine must know of the merges of all tasks.
type MergeAll struct {
	// Merging is one that has begun and not ended.
	Merging *Merges `json:"merging,omitempty"`
	// Last holds what the last one landed. Undoing says that it is being taken back.
	Last    *Merges `json:"last,omitempty"`
	Undoing bool    `json:"undoing,omitempty"`
}

// Merges lists tasks in landing order.
type Merges struct {
	At    time.Time `json:"at"`
	Tasks []Merge   `json:"tasks"`
}

// Merge is one task of a merge of all tasks.
type Merge struct {
	Task     task.ID `json:"task"`
	Reviewed string  `json:"reviewed"`
	Linked   bool    `json:"linked,omitempty"`
	// Checkpoints are those of its workspaces before the merge.
	Checkpoints []string `json:"checkpoints,omitempty"`
	// Commits holds, once it has landed, the commit that did so for each workspace.
	Commits []string `json:"commits,omitempty"`
}

// MergeAll returns the record of the merges of all tasks.
func (s *Store) MergeAll() (MergeAll, error) {
	return view(s, func(tx *bolt.Tx) (MergeAll, error) { return get[MergeAll](tx.Bucket(metaBucket), mergeAllKey) })
}

// PutMergeAll replaces that record.
func (s *Store) PutMergeAll(m MergeAll) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), mergeAllKey, m) })
}
