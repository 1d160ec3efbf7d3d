package server

import "net/http"

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	s.engineRoutes(mux)
	s.taskRoutes(mux)
	s.queueRoutes(mux)
	s.planningRoutes(mux)
	s.askingRoutes(mux)
	s.outputRoutes(mux)
	s.diffRoutes(mux)
	s.commentRoutes(mux)
	s.rollbackRoutes(mux)
	s.landingRoutes(mux)
	s.projectRoutes(mux)
	s.projectSettingsRoutes(mux)
	s.commandRoutes(mux)
	s.recordRoutes(mux)
	s.diskRoutes(mux)
	s.agentRoutes(mux)
	s.discoveryRoutes(mux)
	s.accountRoutes(mux)
	s.connectionRoutes(mux)
	s.installRoutes(mux)
	s.reportRoutes(mux)
	s.terminalRoutes(mux)
	s.desktopRoutes(mux)
	s.opinionRoutes(mux)
	s.convoyRoutes(mux)
	s.scheduleRoutes(mux)
	s.environmentRoutes(mux)
	return mux
}
