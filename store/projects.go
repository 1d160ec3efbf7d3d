package store

import (
	"path/filepath"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// Projects returns every project, by name.
func (s *Store) Projects() ([]task.Project, error) {
	projects := []task.Project{}
	err := s.db.View(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(projectsBucket)
		return bucket.ForEach(func(key, _ []byte) error {
			project, err := getProject(bucket, key)
			projects = append(projects, project)
			return err
		})
	})
	slices.SortStableFunc(projects, func(a, b task.Project) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return projects, err
}

// Project returns one project.
func (s *Store) Project(id task.ProjectID) (task.Project, error) {
	project, err := view(s, func(tx *bolt.Tx) (task.Project, error) {
		return getProject(tx.Bucket(projectsBucket), []byte(id))
	})
	if err == nil && project.ID == "" {
		err = task.Refuse(task.CodeNotFound, "There is no project %q; add it first.", id)
	}
	return project, err
}

// getProject renames a project that an earlier version named after its folder, such as .bare.
func getProject(bucket *bolt.Bucket, key []byte) (task.Project, error) {
	project, err := get[task.Project](bucket, key)
	if project.Name == filepath.Base(project.Path) {
		project.Name = task.ProjectName(project.Path)
	}
	return project, err
}

// PutProject adds or replaces a project.
func (s *Store) PutProject(p task.Project) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(projectsBucket), []byte(p.ID), p) })
}

// DeleteProject forgets a project. Its tasks stay.
func (s *Store) DeleteProject(id task.ProjectID) error {
	return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(projectsBucket).Delete([]byte(id)) })
}
