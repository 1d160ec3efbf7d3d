package store

import "crypto/rand"

// Salt returns a random value that is private to this data folder, and never changes.
func (s *Store) Salt() ([]byte, error) {
	settings, err := s.Settings()
	if err != nil || settings.Salt != "" {
		return []byte(settings.Salt), err
	}
	err = s.UpdateSettings(func(now *Settings) error {
		if now.Salt == "" {
			now.Salt = rand.Text()
		}
		settings = *now
		return nil
	})
	return []byte(settings.Salt), err
}
