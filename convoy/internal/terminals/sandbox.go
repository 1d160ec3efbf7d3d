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
	described := &api.Sandbox{Helper: p.Helper, Read: p.Read, Write: p.Write, Records: p.Records, Locks: p.Locks, Hidden: p.Hidden, Sealed: p.Sealed, Hosts: p.Network.Hosts}
	described.Cache = p.Cache
	for _, substitute := range p.Substitutes {
		described.Substitutes = append(described.Substitutes, api.Substitute(substitute))
	}
	return described
}

// sandboxFrom undoes describeSandbox.
func sandboxFrom(s *api.Sandbox) *sandbox.Policy {
	if s == nil {
		return nil
	}
	network := sandbox.Network{Hosts: s.Hosts}
	policy := &sandbox.Policy{Helper: s.Helper, Read: s.Read, Write: s.Write, Records: s.Records, Locks: s.Locks, Hidden: s.Hidden, Sealed: s.Sealed, Network: network}
	policy.Cache = s.Cache
	for _, substitute := range s.Substitutes {
		policy.Substitutes = append(policy.Substitutes, sandbox.Substitute(substitute))
	}
	return policy
}
