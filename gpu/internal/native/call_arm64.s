#include "textflag.h"

DATA ·storeMapStatus(SB)/8, $storeMapStatus<>(SB)
GLOBL ·storeMapStatus(SB), NOPTR|RODATA, $8

// R0 is the status, R1 and R2 the message, and R3 userdata1.
TEXT storeMapStatus<>(SB), NOSPLIT|NOFRAME, $0
	MOVW R0, (R3)
	RET

DATA ·callWithFloats(SB)/8, $callWithFloats<>(SB)
GLOBL ·callWithFloats(SB), NOPTR|RODATA, $8

// A function that checks how it was branched to accepts a jump only through R16 or R17.
TEXT callWithFloats<>(SB), NOSPLIT|NOFRAME, $0
	FMOVS 0(R1), F0
	FMOVS 4(R1), F1
	FMOVS 8(R1), F2
	FMOVS 12(R1), F3
	FMOVS 16(R1), F4
	FMOVS 20(R1), F5
	MOVD  R2, R16
	JMP   (R16)
