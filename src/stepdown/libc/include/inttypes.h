#ifndef _INTTYPES_H
#define _INTTYPES_H

#include <stdint.h>

#define PRId8 __LEAST8_FORMAT__ "d"
#define PRIdLEAST8 __LEAST8_FORMAT__ "d"
#define PRIdFAST8 __LEAST8_FORMAT__ "d"
#define PRId16 __LEAST16_FORMAT__ "d"
#define PRIdLEAST16 __LEAST16_FORMAT__ "d"
#define PRIdFAST16 __LEAST16_FORMAT__ "d"
#define PRId32 __LEAST32_FORMAT__ "d"
#define PRIdLEAST32 __LEAST32_FORMAT__ "d"
#define PRIdFAST32 __LEAST32_FORMAT__ "d"
#define PRId64 __LEAST64_FORMAT__ "d"
#define PRIdLEAST64 __LEAST64_FORMAT__ "d"
#define PRIdFAST64 __LEAST64_FORMAT__ "d"
#define PRIdMAX "jd"
#define PRIdPTR "td"

#define PRIi8 __LEAST8_FORMAT__ "i"
#define PRIiLEAST8 __LEAST8_FORMAT__ "i"
#define PRIiFAST8 __LEAST8_FORMAT__ "i"
#define PRIi16 __LEAST16_FORMAT__ "i"
#define PRIiLEAST16 __LEAST16_FORMAT__ "i"
#define PRIiFAST16 __LEAST16_FORMAT__ "i"
#define PRIi32 __LEAST32_FORMAT__ "i"
#define PRIiLEAST32 __LEAST32_FORMAT__ "i"
#define PRIiFAST32 __LEAST32_FORMAT__ "i"
#define PRIi64 __LEAST64_FORMAT__ "i"
#define PRIiLEAST64 __LEAST64_FORMAT__ "i"
#define PRIiFAST64 __LEAST64_FORMAT__ "i"
#define PRIiMAX "ji"
#define PRIiPTR "ti"

#define PRIo8 __LEAST8_FORMAT__ "o"
#define PRIoLEAST8 __LEAST8_FORMAT__ "o"
#define PRIoFAST8 __LEAST8_FORMAT__ "o"
#define PRIo16 __LEAST16_FORMAT__ "o"
#define PRIoLEAST16 __LEAST16_FORMAT__ "o"
#define PRIoFAST16 __LEAST16_FORMAT__ "o"
#define PRIo32 __LEAST32_FORMAT__ "o"
#define PRIoLEAST32 __LEAST32_FORMAT__ "o"
#define PRIoFAST32 __LEAST32_FORMAT__ "o"
#define PRIo64 __LEAST64_FORMAT__ "o"
#define PRIoLEAST64 __LEAST64_FORMAT__ "o"
#define PRIoFAST64 __LEAST64_FORMAT__ "o"
#define PRIoMAX "jo"
#define PRIoPTR "to"

#define PRIu8 __LEAST8_FORMAT__ "u"
#define PRIuLEAST8 __LEAST8_FORMAT__ "u"
#define PRIuFAST8 __LEAST8_FORMAT__ "u"
#define PRIu16 __LEAST16_FORMAT__ "u"
#define PRIuLEAST16 __LEAST16_FORMAT__ "u"
#define PRIuFAST16 __LEAST16_FORMAT__ "u"
#define PRIu32 __LEAST32_FORMAT__ "u"
#define PRIuLEAST32 __LEAST32_FORMAT__ "u"
#define PRIuFAST32 __LEAST32_FORMAT__ "u"
#define PRIu64 __LEAST64_FORMAT__ "u"
#define PRIuLEAST64 __LEAST64_FORMAT__ "u"
#define PRIuFAST64 __LEAST64_FORMAT__ "u"
#define PRIuMAX "ju"
#define PRIuPTR "tu"

#define PRIx8 __LEAST8_FORMAT__ "x"
#define PRIxLEAST8 __LEAST8_FORMAT__ "x"
#define PRIxFAST8 __LEAST8_FORMAT__ "x"
#define PRIx16 __LEAST16_FORMAT__ "x"
#define PRIxLEAST16 __LEAST16_FORMAT__ "x"
#define PRIxFAST16 __LEAST16_FORMAT__ "x"
#define PRIx32 __LEAST32_FORMAT__ "x"
#define PRIxLEAST32 __LEAST32_FORMAT__ "x"
#define PRIxFAST32 __LEAST32_FORMAT__ "x"
#define PRIx64 __LEAST64_FORMAT__ "x"
#define PRIxLEAST64 __LEAST64_FORMAT__ "x"
#define PRIxFAST64 __LEAST64_FORMAT__ "x"
#define PRIxMAX "jx"
#define PRIxPTR "tx"

#define PRIX8 __LEAST8_FORMAT__ "X"
#define PRIXLEAST8 __LEAST8_FORMAT__ "X"
#define PRIXFAST8 __LEAST8_FORMAT__ "X"
#define PRIX16 __LEAST16_FORMAT__ "X"
#define PRIXLEAST16 __LEAST16_FORMAT__ "X"
#define PRIXFAST16 __LEAST16_FORMAT__ "X"
#define PRIX32 __LEAST32_FORMAT__ "X"
#define PRIXLEAST32 __LEAST32_FORMAT__ "X"
#define PRIXFAST32 __LEAST32_FORMAT__ "X"
#define PRIX64 __LEAST64_FORMAT__ "X"
#define PRIXLEAST64 __LEAST64_FORMAT__ "X"
#define PRIXFAST64 __LEAST64_FORMAT__ "X"
#define PRIXMAX "jX"
#define PRIXPTR "tX"

#define SCNd8 PRId8
#define SCNd16 PRId16
#define SCNd32 PRId32
#define SCNd64 PRId64
#define SCNdMAX PRIdMAX
#define SCNdPTR PRIdPTR

#define SCNi8 PRIi8
#define SCNi16 PRIi16
#define SCNi32 PRIi32
#define SCNi64 PRIi64
#define SCNiMAX PRIiMAX
#define SCNiPTR PRIiPTR

#define SCNo8 PRIo8
#define SCNo16 PRIo16
#define SCNo32 PRIo32
#define SCNo64 PRIo64
#define SCNoMAX PRIoMAX
#define SCNoPTR PRIoPTR

#define SCNu8 PRIu8
#define SCNu16 PRIu16
#define SCNu32 PRIu32
#define SCNu64 PRIu64
#define SCNuMAX PRIuMAX
#define SCNuPTR PRIuPTR

#define SCNx8 PRIx8
#define SCNx16 PRIx16
#define SCNx32 PRIx32
#define SCNx64 PRIx64
#define SCNxMAX PRIxMAX
#define SCNxPTR PRIxPTR

#endif
