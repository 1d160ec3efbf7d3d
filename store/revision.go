package store

import bolt "go.etcd.io/bbolt"

// Revision returns a number that changes with every write to the database, or 0 if that cannot be read.
func (s *Store) Revision() int {
	revision, _ := view(s, func(tx *bolt.Tx) (int, error) { return tx.ID(), nil })
	return revision
}
