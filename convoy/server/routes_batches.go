package server

import "net/http"

func (s *server) batchRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/batches/read", withBody(e.Batches.ReadBatch))
	mux.Handle("POST /v1/batches/check", withBody(e.Batches.CheckBatch))
	mux.Handle("POST /v1/batches", withBody(e.Batches.CreateBatch))
	mux.Handle("GET /v1/batches", plain(e.Batches.Batches))
	mux.Handle("GET /v1/batches/{id}", byID(e.Batches.Batch))
	mux.Handle("PATCH /v1/batches/{id}", byIDWithBody(e.Batches.EditBatch))
}
