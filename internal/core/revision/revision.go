package revision

import "sync/atomic"

// Textures is the number of calls of asset.Texture.Update that have completed.
var Textures atomic.Uint64
