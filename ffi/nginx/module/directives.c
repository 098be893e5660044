// The module as nginx sees it, and its directives.

#include "module.h"

typedef ngx_chunkfold_conf_t conf_t;

static ngx_flag_t is(ngx_str_t word, const char *text) {
  return chunkfold_str_is(ngx_chunkfold_view(word), text);
}

static char *read_dialect(ngx_str_t name, ngx_uint_t *dialect) {
  chunkfold_format format;
  if (chunkfold_format_from_name(ngx_chunkfold_view(name), &format) != CHUNKFOLD_OK ||
      format == CHUNKFOLD_FORMAT_CHUNKS) {
    return "names no dialect: those are openai-chat, anthropic, openai-responses, gemini, "
           "bedrock-converse, bedrock-anthropic, gemini-interactions, ollama and cohere";
  }
  *dialect = format;
  return NGX_CONF_OK;
}

static char *read_target(ngx_str_t name, ngx_uint_t *dialect) {
  if (read_dialect(name, dialect) == NGX_CONF_OK &&
      (*dialect == CHUNKFOLD_FORMAT_OPENAI_CHAT || *dialect == CHUNKFOLD_FORMAT_ANTHROPIC ||
       *dialect == CHUNKFOLD_FORMAT_OPENAI_RESPONSES || *dialect == CHUNKFOLD_FORMAT_GEMINI)) {
    return NGX_CONF_OK;
  }
  return "names no dialect to translate into: those are openai-chat, anthropic, openai-responses "
         "and gemini";
}

static char *set_mode(ngx_conf_t *cf, ngx_command_t *command, void *data) {
  static const char *const names[] = {
      [NGX_CHUNKFOLD_OFF] = "off",
      [NGX_CHUNKFOLD_METER] = "meter",
      [NGX_CHUNKFOLD_RELAY] = "relay",
      [NGX_CHUNKFOLD_TRANSLATE] = "translate",
  };
  conf_t *conf = data;
  const ngx_str_t *words = cf->args->elts;
  if (conf->mode != NGX_CONF_UNSET_UINT) return "is duplicate";

  for (ngx_uint_t mode = 0; mode < sizeof names / sizeof *names; mode++) {
    ngx_flag_t has_target = mode == NGX_CHUNKFOLD_TRANSLATE;
    if (is(words[1], names[mode]) && cf->args->nelts == (has_target ? 3u : 2u)) {
      conf->mode = mode;
      return has_target ? read_target(words[2], &conf->to) : NGX_CONF_OK;
    }
  }
  return "must be off, meter, relay or translate DIALECT";
}

static char *set_from(ngx_conf_t *cf, ngx_command_t *command, void *data) {
  conf_t *conf = data;
  const ngx_str_t *words = cf->args->elts;
  if (conf->from != NGX_CONF_UNSET_UINT) return "is duplicate";

  conf->from = CHUNKFOLD_FORMAT_NONE;
  return is(words[1], "auto") ? NGX_CONF_OK : read_dialect(words[1], &conf->from);
}

static char *set_markup(ngx_conf_t *cf, ngx_command_t *command, void *data) {
  conf_t *conf = data;
  const ngx_str_t *words = cf->args->elts;
  if (conf->markup != NGX_CONF_UNSET_UINT) return "is duplicate";

  conf->markup = CHUNKFOLD_MARKUP_NONE;
  if (cf->args->nelts == 2 && is(words[1], "none")) return NGX_CONF_OK;
  for (ngx_uint_t at = 1; at < cf->args->nelts; at++) {
    chunkfold_markup markup;
    if (chunkfold_markup_from_name(ngx_chunkfold_view(words[at]), &markup) != CHUNKFOLD_OK) {
      ngx_conf_log_error(NGX_LOG_EMERG, cf, 0, "\"%V\" names no format of markup", &words[at]);
      return NGX_CONF_ERROR;
    }
    conf->markup |= markup;
  }
  return NGX_CONF_OK;
}

static char *set_tools(ngx_conf_t *cf, ngx_command_t *command, void *data) {
  conf_t *conf = data;
  const ngx_str_t *words = cf->args->elts;
  if (conf->reads_request_tools != NGX_CONF_UNSET) return "is duplicate";

  conf->reads_request_tools = is(words[1], "request");
  if (conf->reads_request_tools || is(words[1], "none")) return NGX_CONF_OK;
  conf->file_tools = ngx_chunkfold_load_tools(cf, words[1]);
  return conf->file_tools ? NGX_CONF_OK : NGX_CONF_ERROR;
}

static char *check_max_bytes(ngx_conf_t *cf, void *post, void *data) {
  size_t bytes = *(size_t *)data;
  return bytes >= 1 << 10 && bytes <= 1 << 30 ? NGX_CONF_OK : "must be from 1k to 1024m";
}

static ngx_conf_post_t max_bytes_bounds = {check_max_bytes};

#define ANYWHERE (NGX_HTTP_MAIN_CONF | NGX_HTTP_SRV_CONF | NGX_HTTP_LOC_CONF)

static ngx_command_t commands[] = {
    {ngx_string("chunkfold"), ANYWHERE | NGX_CONF_TAKE12, set_mode, NGX_HTTP_LOC_CONF_OFFSET, 0,
     NULL},
    {ngx_string("chunkfold_from"), ANYWHERE | NGX_CONF_TAKE1, set_from, NGX_HTTP_LOC_CONF_OFFSET, 0,
     NULL},
    {ngx_string("chunkfold_markup"), ANYWHERE | NGX_CONF_1MORE, set_markup,
     NGX_HTTP_LOC_CONF_OFFSET, 0, NULL},
    {ngx_string("chunkfold_tools"), ANYWHERE | NGX_CONF_TAKE1, set_tools, NGX_HTTP_LOC_CONF_OFFSET,
     0, NULL},
    {ngx_string("chunkfold_max_bytes"), ANYWHERE | NGX_CONF_TAKE1, ngx_conf_set_size_slot,
     NGX_HTTP_LOC_CONF_OFFSET, offsetof(conf_t, max_bytes), &max_bytes_bounds},
    {ngx_string("chunkfold_keep_alive"), ANYWHERE | NGX_CONF_TAKE1, ngx_conf_set_msec_slot,
     NGX_HTTP_LOC_CONF_OFFSET, offsetof(conf_t, keep_alive), NULL},
    ngx_null_command,
};

static void *create_conf(ngx_conf_t *cf) {
  conf_t *conf = ngx_palloc(cf->pool, sizeof *conf);
  if (conf) {
    *conf = (conf_t){
        .mode = NGX_CONF_UNSET_UINT,
        .from = NGX_CONF_UNSET_UINT,
        .markup = NGX_CONF_UNSET_UINT,
        .reads_request_tools = NGX_CONF_UNSET,
        .max_bytes = NGX_CONF_UNSET_SIZE,
        .keep_alive = NGX_CONF_UNSET_MSEC,
    };
  }
  return conf;
}

static char *merge_conf(ngx_conf_t *cf, void *outer, void *inner) {
  const conf_t *parent = outer;
  conf_t *conf = inner;
  if (conf->mode == NGX_CONF_UNSET_UINT) conf->to = parent->to;
  if (conf->reads_request_tools == NGX_CONF_UNSET) conf->file_tools = parent->file_tools;
  ngx_conf_merge_uint_value(conf->mode, parent->mode, NGX_CHUNKFOLD_OFF);
  ngx_conf_merge_uint_value(conf->from, parent->from, CHUNKFOLD_FORMAT_NONE);
  ngx_conf_merge_uint_value(conf->markup, parent->markup, CHUNKFOLD_MARKUP_NONE);
  ngx_conf_merge_value(conf->reads_request_tools, parent->reads_request_tools, 0);
  ngx_conf_merge_size_value(conf->max_bytes, parent->max_bytes, 4 << 20);
  ngx_conf_merge_msec_value(conf->keep_alive, parent->keep_alive, 15000);
  if (conf->mode == NGX_CHUNKFOLD_RELAY && conf->markup != CHUNKFOLD_MARKUP_NONE) {
    ngx_conf_log_error(NGX_LOG_EMERG, cf, 0,
                       "a relay cannot take chunkfold_markup, as it does not rewrite a reply's "
                       "text; use translate, or chunkfold_markup none");
    return NGX_CONF_ERROR;
  }
  return NGX_CONF_OK;
}

static ngx_int_t install(ngx_conf_t *cf) {
  ngx_http_core_main_conf_t *core = ngx_http_conf_get_module_main_conf(cf, ngx_http_core_module);
  ngx_http_handler_pt *handler = ngx_array_push(&core->phases[NGX_HTTP_PRECONTENT_PHASE].handlers);
  if (!handler) return NGX_ERROR;
  *handler = ngx_chunkfold_prepare_request;
  ngx_chunkfold_install_filters();
  return NGX_OK;
}

static ngx_http_module_t hooks = {
    .preconfiguration = ngx_chunkfold_add_variables,
    .postconfiguration = install,
    .create_loc_conf = create_conf,
    .merge_loc_conf = merge_conf,
};

ngx_module_t ngx_http_chunkfold_module = {
    NGX_MODULE_V1,
    &hooks,
    commands,
    NGX_HTTP_MODULE,
    NULL,
    NULL,
    NULL,
    NULL,
    NULL,
    NULL,
    NULL,  // It has no hooks into processes or threads.
    NGX_MODULE_V1_PADDING,
};
