// Tool sets, from a request's JSON or from a file.

#include "module.h"

#define MOST_FILE_SET_BYTES (256 << 20)

static const char *const NO_MEMORY = "there is no memory for them";

static const char *copy_error(ngx_pool_t *pool, const chunkfold_tools *tools,
                              chunkfold_status status) {
  chunkfold_str error;
  if (chunkfold_tools_error(tools, &error) != CHUNKFOLD_OK) return chunkfold_status_message(status);
  u_char *copy = ngx_pnalloc(pool, error.len + 1);
  if (!copy) return NO_MEMORY;
  *ngx_cpymem(copy, error.ptr, error.len) = '\0';
  return (const char *)copy;
}

chunkfold_tools *ngx_chunkfold_read_tools(ngx_pool_t *pool, ngx_str_t json, size_t max_bytes,
                                          const char **why_not) {
  // Most of a request is not tools, and a set touches all of its room.
  size_t room = ngx_min(2 * json.len + 64, 8 << 10);
  for (;; room *= 2) {
    chunkfold_config config = {.size = sizeof config, .max_bytes = ngx_min(room, max_bytes)};
    size_t size = CHUNKFOLD_TOOLS_SIZE(config.max_bytes);
    // Unlike ngx_palloc's, this memory can always be given back.
    void *memory = ngx_pmemalign(pool, size, NGX_POOL_ALIGNMENT);
    chunkfold_tools *tools;
    if (!memory ||
        chunkfold_tools_init(memory, size, CHUNKFOLD_VERSION, &config, &tools) != CHUNKFOLD_OK) {
      *why_not = NO_MEMORY;
      return NULL;
    }

    chunkfold_status status =
        json.len ? chunkfold_tools_add(tools, ngx_chunkfold_view(json)) : CHUNKFOLD_OK;
    if (status == CHUNKFOLD_OK) return tools;
    ngx_flag_t may_grow = status == CHUNKFOLD_FULL_BYTES && room < max_bytes;
    if (!may_grow) *why_not = copy_error(pool, tools, status);
    ngx_pfree(pool, memory);
    if (!may_grow) return NULL;
  }
}

static ngx_int_t read_file(ngx_file_t *file, ngx_pool_t *pool, ngx_str_t *text) {
  if (ngx_fd_info(file->fd, &file->info) == NGX_FILE_ERROR) return NGX_ERROR;
  text->len = (size_t)ngx_file_size(&file->info);
  text->data = ngx_pnalloc(pool, text->len);
  if (!text->data) return NGX_ERROR;
  return ngx_read_file(file, text->data, text->len, 0) == (ssize_t)text->len ? NGX_OK : NGX_ERROR;
}

chunkfold_tools *ngx_chunkfold_load_tools(ngx_conf_t *cf, ngx_str_t path) {
  if (ngx_conf_full_name(cf->cycle, &path, 1) != NGX_OK) return NULL;
  ngx_file_t file = {.name = path, .log = cf->log};
  ngx_str_t json;
  file.fd = ngx_open_file(path.data, NGX_FILE_RDONLY, NGX_FILE_OPEN, 0);
  ngx_flag_t is_open = file.fd != NGX_INVALID_FILE;
  ngx_flag_t is_read = is_open && read_file(&file, cf->temp_pool, &json) == NGX_OK;
  ngx_err_t error = is_read ? 0 : ngx_errno;
  if (is_open) ngx_close_file(file.fd);

  const char *why_not = is_read ? "the file is empty" : "the file cannot be read";
  chunkfold_tools *tools = NULL;
  if (is_read && json.len) {
    tools = ngx_chunkfold_read_tools(cf->pool, json, MOST_FILE_SET_BYTES, &why_not);
  }
  if (!tools) ngx_conf_log_error(NGX_LOG_EMERG, cf, error, "tools \"%V\": %s", &path, why_not);
  return tools;
}
