package store

import (
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// Settings are the user's choices. A zero field means the default.
type Settings struct {
	// Salt is read through [Store.Salt].
	Salt        string                         `json:"salt,omitempty"`
	Concurrency int                            `json:"concurrency,omitempty"`
	Agents      map[task.AgentID]AgentSettings `json:"agents,omitempty"`
	ExtraPath   []string                       `json:"extra_path,omitempty"`
	Editor      string                         `json:"editor,omitempty"`
	Custom      []task.CustomAgent             `json:"custom,omitempty"`
	Waits       *task.Waits                    `json:"waits,omitempty"`
	Accounts    []task.Account                 `json:"accounts,omitempty"`
	// AllowUnconfined is the opt-in for [task.ModeFullUnconfined].
	AllowUnconfined bool `json:"allow_unconfined,omitempty"`
	// DefaultMode is the mode of work for which neither the request nor its project names one.
	DefaultMode task.Mode `json:"default_mode,omitempty"`
}

// AgentSettings are the user's choices for one agent.
type AgentSettings struct {
	Path       string `json:"path,omitempty"`
	NoticeSeen bool   `json:"notice_seen,omitempty"`
}

// ChangeAgent applies change to one agent's settings.
func (s *Settings) ChangeAgent(id task.AgentID, change func(*AgentSettings)) {
	if s.Agents == nil {
		s.Agents = map[task.AgentID]AgentSettings{}
	}
	agent := s.Agents[id]
	change(&agent)
	s.Agents[id] = agent
}

// Settings returns the stored settings.
func (s *Store) Settings() (Settings, error) {
	return view(s, func(tx *bolt.Tx) (Settings, error) { return get[Settings](tx.Bucket(metaBucket), settingsKey) })
}

// UpdateSettings applies change as one durable step. If it fails, nothing is stored.
func (s *Store) UpdateSettings(change func(*Settings) error) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		settings, err := get[Settings](meta, settingsKey)
		if err != nil {
			return err
		}
		if err := change(&settings); err != nil {
			return err
		}
		return put(meta, settingsKey, settings)
	})
}

// ReadSettings returns the settings of a store in dir that no engine has open.
// It writes nothing.
func ReadSettings(dir string) (Settings, error) {
	db, err := openDatabase(filepath.Join(dir, databaseFile), true)
	if err != nil {
		return Settings{}, err
	}
	defer db.bolt.Close()
	return view(&Store{db: db}, func(tx *bolt.Tx) (Settings, error) {
		if tx.Bucket(metaBucket) == nil {
			return Settings{}, nil
		}
		return get[Settings](tx.Bucket(metaBucket), settingsKey)
	})
}
