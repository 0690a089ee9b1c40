/* How the public functions reach Python: one call, by name, with tagged values. */
#ifndef GRAPHWRIGHT_CHANNEL_H
#define GRAPHWRIGHT_CHANNEL_H

#include "ge/esb_funcs.h"
#include "settings.h"

/* What the bridge library exports. After a failure `result` is the message, and its `integer` is
 * the kind of handle that was NULL, if that was the cause. */
typedef int EsDispatch(const char *method, const EsValue *arguments, int count, EsValue *result);
/* Returns NULL, or why Python could not be started. */
typedef const char *EsStart(void);

#pragma GCC visibility push(hidden)

/* `gives` is the kind of handle that the public function returns, or ES_VALUE_NONE. */
int es_request(const char *method, EsValueKind gives, const EsValue *arguments, int count,
               EsValue *result);
int es_fail(int status, EsValueKind gives, const char *message);
int es_has_unread_null_holder(void);

#pragma GCC visibility pop
#endif
