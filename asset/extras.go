package asset

import "encoding/json"

// Extras is the JSON text of a glTF object's `extras`, where Blender writes custom properties. It is empty if there are none.
type Extras string

// Unmarshal decodes the extras into dst as [json.Unmarshal] does. Empty extras leave dst unchanged.
func (e Extras) Unmarshal(dst any) error {
	if e == "" {
		return nil
	}
	return json.Unmarshal([]byte(e), dst)
}
