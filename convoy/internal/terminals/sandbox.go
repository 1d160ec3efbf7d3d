package terminals

import (
	"drover/agents/sandbox"
	"drover/convoy/api"
)

// describeSandbox returns a policy as it is sent to the terminal, or nil for none.
func describeSandbox(p *sandbox.Policy) *api.Sandbox {
	if p == nil {
		return nil
	}
	return &api.Sandbox{Helper: p.Helper, Read: p.Read, Write: p.Write, Records: p.Records, Locks: p.Locks, Hidden: p.Hidden, Sealed: p.Sealed, Hosts: p.Network.Hosts}
}

// sandboxFrom undoes describeSandbox.
func sandboxFrom(s *api.Sandbox) *sandbox.Policy {
	if s == nil {
		return nil
	}
	network := sandbox.Network{Hosts: s.Hosts}
	return &sandbox.Policy{Helper: s.Helper, Read: s.Read, Write: s.Write, Records: s.Records, Locks: s.Locks, Hidden: s.Hidden, Sealed: s.Sealed, Network: network}
}
