// Package digests puts every open task on one page, and lands or takes back all that is proven.
package digests

import (
	"context"
	"errors"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Service is given what it needs by the engine, before its first use.
type Service struct{}

// Digest waits for the rehearsal's service.
func (s *Service) Digest(context.Context, task.ProjectID) (api.Digest, error) {
	return api.Digest{}, errors.ErrUnsupported
}

// SetInclusion waits for the rehearsal's service.
func (s *Service) SetInclusion(context.Context, api.SetInclusion) ([]api.Task, error) {
	return nil, errors.ErrUnsupported
}

// MergeAll waits for the rehearsal's service.
func (s *Service) MergeAll(context.Context, api.LandAll) (api.LandedAll, error) {
	return api.LandedAll{}, errors.ErrUnsupported
}

// OpenPullRequests waits for the rehearsal's service.
func (s *Service) OpenPullRequests(context.Context, api.LandAll) (api.LandedAll, error) {
	return api.LandedAll{}, errors.ErrUnsupported
}

// UndoMergeAll waits for the rehearsal's service.
func (s *Service) UndoMergeAll(context.Context) (api.LastMerge, error) {
	return api.LastMerge{}, errors.ErrUnsupported
}
