/*
 * Samples usage on a separate thread. Reading /proc can block for as long as the program holds a lock, and
 * the supervisor must keep watching the clock and the streams.
 */
#include "sandbox.h"

#include <pthread.h>

static const struct plan *sampled_plan;
static const struct outcome *sampled_outcome;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct amounts latest;

static void publish(const struct amounts *amounts) {
  pthread_mutex_lock(&lock);
  latest = *amounts;
  pthread_mutex_unlock(&lock);
}

static void *sample(void *unused) {
  struct amounts used = {0};
  for (;;) {
    usleep(SAMPLE_MS * 1000);
    if (sampled_outcome->started) measure(sampled_plan, &used, publish);
  }
  return unused;
}

void start_sampling(const struct plan *plan, const struct outcome *outcome) {
  sampled_plan = plan;
  sampled_outcome = outcome;
  pthread_t thread;
  if ((errno = pthread_create(&thread, NULL, sample, NULL))) fail("starting the sampler");
}

void add_samples(struct amounts *used) {
  pthread_mutex_lock(&lock);
  raise_to(&used->tasks, latest.tasks);
  raise_to(&used->cpu_us, latest.cpu_us);
  raise_to(&used->memory_bytes, latest.memory_bytes);
  pthread_mutex_unlock(&lock);
}
