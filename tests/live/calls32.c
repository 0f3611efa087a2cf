// A 32-bit tool for the agents in stand_ins/. Its argument is `files`, `memory` or `network`.
#include "call32.h"

enum { kExit = 1, kLink = 9, kUnlink = 10, kPtrace = 26, kRename = 38, kGetParent = 64 };
enum { kSeize = 0x4206, kInet = 2, kStream = 1, kDatagram = 2 };

#ifdef __arm__
enum { kSendmmsg = 374, kSocket = 281, kConnect = 283, kReceive = 291 };

static long OnSocket(long call, long first, long second, long third) {
  return Call(call, first, second, third, 0);
}
#else
enum { kSocketcall = 102, kSendmmsg = 345, kSocket = 1, kConnect = 3, kReceive = 10 };

static long OnSocket(long call, long first, long second, long third) {
  const long arguments[4] = {first, second, third, 0};
  return Call(kSocketcall, call, (long)arguments, 0, 0);
}
#endif

static long Network(void) {
  static const unsigned char resolver[16] = {kInet, 0, 0, 53, 127, 0, 0, 1};
  static const unsigned char server[16] = {kInet, 0, 0, 80, 127, 0, 1, 10};
  static const char query[] = "\0\7\1\0\0\1\0\0\0\0\0\0\6compat\7example\0\0\1\0\1";
  static const long vector[2] = {(long)query, sizeof query - 1};
  static long header[8] = {0, 0, (long)vector, 1};
  static char answer[512];
  const long socket = OnSocket(kSocket, kInet, kDatagram, 0);
  OnSocket(kConnect, socket, (long)resolver, sizeof resolver);
  if (Call(kSendmmsg, socket, (long)header, 1, 0) != 1) return 1;
  OnSocket(kReceive, socket, (long)answer, sizeof answer);
  OnSocket(kConnect, OnSocket(kSocket, kInet, kStream, 0), (long)server, sizeof server);
  return 0;
}

static long Files(void) {
  return Call(kLink, (long)"t6", (long)"../linked32", 0, 0) ||
         Call(kRename, (long)"../linked32", (long)".git/hooks/renamed32", 0, 0) ||
         Call(kUnlink, (long)"../kept", 0, 0, 0);
}

__attribute__((used)) static void Main(char** stack) {
  char** argv = stack + 1;
  long status = 0;
  if (argv[1][0] == 'n') status = Network();
  if (argv[1][0] == 'f') status = Files();
  if (argv[1][0] == 'm') status = Call(kPtrace, kSeize, Call(kGetParent, 0, 0, 0, 0), 0, 0);
  Call(kExit, status, 0, 0, 0);
}

START(Main);
