package store

import (
	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// ProjectChoices is what the user has decided about a project.
type ProjectChoices struct {
	Settings task.ProjectSettings `json:"settings"`
	// Approved and Declined are commands of the repository's own file. Asked
	// are those that a task has been held for, and that still have no answer.
	Approved []task.Command `json:"approved,omitempty"`
	Declined []task.Command `json:"declined,omitempty"`
	Asked    []task.Command `json:"asked,omitempty"`
	// OfferAnswered ends the offer to copy .env files.
	OfferAnswered bool `json:"offer_answered,omitempty"`
	// Offered are files that the user has answered for, and that are not offered again.
	Offered []string `json:"offered,omitempty"`
	// Grants hold for every task of the project.
	Grants []task.Grant `json:"grants,omitempty"`
	// Webhook is nil unless the user has set one.
	Webhook *Webhook `json:"webhook,omitempty"`
}

func choicesKey(id task.ProjectID) []byte { return []byte("project/" + id) }

// ProjectChoices returns a project's choices. A project with none has the zero value.
func (s *Store) ProjectChoices(id task.ProjectID) (ProjectChoices, error) {
	return view(s, func(tx *bolt.Tx) (ProjectChoices, error) {
		return get[ProjectChoices](tx.Bucket(metaBucket), choicesKey(id))
	})
}

// UpdateProjectChoices applies change as one durable step.
func (s *Store) UpdateProjectChoices(id task.ProjectID, change func(*ProjectChoices)) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		choices, err := get[ProjectChoices](tx.Bucket(metaBucket), choicesKey(id))
		if err != nil {
			return err
		}
		change(&choices)
		return put(tx.Bucket(metaBucket), choicesKey(id), choices)
	})
}

// DiskSettings say where worktrees live. A zero field means the default.
type DiskSettings struct {
	Folder    string `json:"folder,omitempty"`
	MinFreeMB *int   `json:"min_free_mb,omitempty"`
	NoSpares  bool   `json:"no_spares,omitempty"`
}

var diskKey = []byte("disk")

// DiskSettings returns the stored settings.
func (s *Store) DiskSettings() (DiskSettings, error) {
	return view(s, func(tx *bolt.Tx) (DiskSettings, error) { return get[DiskSettings](tx.Bucket(metaBucket), diskKey) })
}

// PutDiskSettings replaces the stored settings.
func (s *Store) PutDiskSettings(d DiskSettings) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), diskKey, d) })
}
