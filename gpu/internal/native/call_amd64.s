#include "textflag.h"

DATA ·storeMapStatus(SB)/8, $storeMapStatus<>(SB)
GLOBL ·storeMapStatus(SB), NOPTR|RODATA, $8

#ifdef GOOS_windows

// CX is the status, DX the address of the message, and R8 userdata1.
TEXT storeMapStatus<>(SB), NOSPLIT|NOFRAME, $0
	MOVL CX, (R8)
	RET

#else

// DI is the status, SI and DX the message, and CX userdata1.
TEXT storeMapStatus<>(SB), NOSPLIT|NOFRAME, $0
	MOVL DI, (CX)
	RET

DATA ·callWithFloats(SB)/8, $callWithFloats<>(SB)
GLOBL ·callWithFloats(SB), NOPTR|RODATA, $8

TEXT callWithFloats<>(SB), NOSPLIT|NOFRAME, $0
	MOVSS 0(SI), X0
	MOVSS 4(SI), X1
	MOVSS 8(SI), X2
	MOVSS 12(SI), X3
	MOVSS 16(SI), X4
	MOVSS 20(SI), X5
	JMP   DX

#endif
