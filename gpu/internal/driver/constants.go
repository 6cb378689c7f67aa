package driver

// The values of webgpu.h that have no exported enumeration in package gpu, and the map states.
const (
	Unmapped          = 0
	Mapped            = 1 // WGPUMapAsyncStatus_Success
	MapPending        = Undefined
	MapModeRead       = 1
	MapModeWrite      = 2
	QueryTimestamp    = 2
	SourceWGSL        = 2
	Dimension2D       = 2
	AspectAll         = 1
	LoadOpLoad        = 1
	LoadOpClear       = 2
	StoreOpStore      = 1
	StoreOpDiscard    = 2
	StencilKeep       = 1
	StepVertex        = 2
	StepInstance      = 3
	FrontFaceCCW      = 1
	ColorWriteAll     = 0xf
	PresentFifo       = 1
	PresentImmediate  = 3
	PresentMailbox    = 4
	SurfaceOptimal    = 1
	SurfaceSuboptimal = 2
	SurfaceTimeout    = 3
	SurfaceOutdated   = 4
	SurfaceLost       = 5
	Undefined         = 0xffffffff
	WholeSize         = ^uintptr(0)
)
