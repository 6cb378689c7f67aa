//go:build sinew_no_ktx2

package loaders

import (
	"errors"

	"github.com/sinew/sinew/asset"
)

func (*loadContext) prepareKTX2([]byte) (decode func(*asset.Texture) error, err error) {
	return nil, errors.New("it is a KTX2 file, and the program was built with the tag sinew_no_ktx2")
}
