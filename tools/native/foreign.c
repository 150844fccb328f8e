#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct { double d; int i; float f; } Mixed;
typedef struct { double x, y; } Point;
typedef struct { long items[5]; } Large;
typedef union { float f; int i; } Bits;

#define MANY                                                                                   \
  int8_t b, short s, uint16_t c, bool z, int i, long j, int k, float f, double d1, double d2, \
      double d3, double d4, double d5, double d6, double d7, float g, long l

int answer = 42;

double weigh(MANY) {
  return b + 2 * s + 3 * c + 4 * z + 5 * i + 6 * j + 7 * k + 8 * f + d1 + 2 * d2 + 3 * d3 + 4 * d4 + 5 * d5 +
         6 * d6 + 7 * d7 + 9 * g + 10 * l;
}

double call_many(double (*callback)(MANY)) {
  return 2 * callback(-1, -2, 0xffff, true, -5, 1L << 40, -7, 0.5f, 1, 2, 3, 4, 5, 6, 7, 0.25f, -9);
}

Point turn(Point point) { return (Point){-point.y, point.x}; }
Large count_from(long first) { return (Large){{first, first + 1, first + 2, first + 3, first + 4}}; }
Bits bits_of(float value) { return (Bits){value}; }

Mixed call_swap(Mixed (*swap)(Mixed, Large), Large large) {
  Mixed result = swap((Mixed){1.5, 2, 3.5f}, large);
  result.i++;
  return result;
}

static void *run(void *callback) {
  int (*next)(int) = callback;
  return (void *)(long)next(next(1));
}

int call_on_thread(int (*callback)(int)) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, run, callback);
  pthread_join(thread, &result);
  return (long)result;
}
