//! Speaks MCP, in both protocol generations.

use std::path::PathBuf;
use std::{convert::Infallible, sync::Arc};

use functray_catalog::{Annotations, FunctionRecord};
use functray_engine::Progress;
use functray_server::{
    Service, Session,
    jobs::{Interrupt, JobQuery, Submission},
    service::{Request, ToolCall, ask, submit},
    tools::{Answer, Mode, instructions},
};
use futures_util::{Stream, StreamExt};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, ContentBlock,
        CreateTaskResult, GetTaskParams, GetTaskResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
        SubscriptionFilter, Tool, ToolAnnotations, UpdateTaskParams,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{http::Disconnected, references, tasks};

pub(super) struct Handler {
    service: Arc<dyn Service>,
    mode: Mode,
    /// Over HTTP, which must look tools up without waiting.
    session: Option<Arc<Session>>,
    has_references: bool,
    /// Over stdio, where the agent started this process.
    folder: Option<PathBuf>,
    /// Ends what this connection listens to.
    closed: CancellationToken,
    _close_on_drop: DropGuard,
}

impl Handler {
    pub fn new(service: Arc<dyn Service>, mode: Mode, closed: CancellationToken) -> Self {
        let folder = std::env::current_dir().ok();
        let has_references = service.has_references();
        Self {
            service,
            mode,
            session: None,
            has_references,
            folder,
            _close_on_drop: closed.clone().drop_guard(),
            closed,
        }
    }

    pub fn over_http(session: Arc<Session>) -> Self {
        let handler = Self::new(session.clone(), session.mode, CancellationToken::new());
        Self { session: Some(session), folder: None, ..handler }
    }

    fn tool_changes(&self) -> impl Stream<Item = ()> + Send + Unpin + use<> {
        self.service.tool_changes().take_until(Box::pin(self.closed.clone().cancelled_owned()))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_tool_list_changed()
                .enable_tasks()
                .build(),
        )
        .with_server_info(Implementation::new("functray", functray_base::VERSION))
        .with_instructions(instructions(self.mode, self.has_references))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let records = ask::<Vec<FunctionRecord>>(&*self.service, Request::ListTools).await;
        let records = records.map_err(|fault| ErrorData::invalid_request(fault.message, None))?;
        Ok(ListToolsResult::with_all_items(
            records.into_iter().map(|it| tool(it, self.has_references)).collect(),
        ))
    }

    /// The HTTP transport checks `Mcp-Param-*` headers against this schema.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.session.as_ref()?.find_tool(name).map(|it| tool(it, self.has_references))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let agent = context.client_info().map(|client| client.name).unwrap_or_default();
        let http = context.extensions.get::<axum::http::request::Parts>();
        let call = ToolCall {
            name: request.name.into(),
            arguments: request.arguments.unwrap_or_default(),
            agent,
            folder: self.folder.clone(),
            whole: false,
        };
        let has_tasks = context.client_capabilities().is_some_and(|client| client.supports_tasks());
        let request = if has_tasks { Request::CallAsTask(call) } else { Request::CallTool(call) };
        let progress = Progress::default();
        let mut updates = progress.updates();
        let report = async {
            let token = context.meta.get_progress_token()?;
            let mut step = 0.0;
            loop {
                step += 1.0;
                let update = ProgressNotificationParam::new(token.clone(), step)
                    .with_message(updates.next().await);
                context.peer.notify_progress(update).await.ok()?;
            }
        };
        let disconnected = async {
            let Disconnected(signal) = http?.extensions.get()?;
            signal.cancelled().await;
            Some(Answer::error("The client went away."))
        };
        let answer = tokio::select! {
            biased;
            submission = submit(&*self.service, request, progress) => match submission {
                Submission::Answered(answer) => answer,
                Submission::Job(job) => {
                    return Ok(CallToolResponse::Task(CreateTaskResult::new(tasks::working(&job))));
                }
            },
            () = context.ct.cancelled() => Answer::cancelled(),
            Some(answer) = disconnected => answer,
            Some::<Infallible>(never) = report => match never {},
        };
        Ok(tool_result(answer).into())
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        tasks::check(&*self.service, JobQuery::of(request.task_id)).await.map(GetTaskResult::new)
    }

    /// No task asks for input, so there is nothing to update.
    async fn update_task(
        &self,
        request: UpdateTaskParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        tasks::check(&*self.service, JobQuery::of(request.task_id)).await.map(drop)
    }

    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let query =
            JobQuery { interrupt: Some(Interrupt::Cancel), ..JobQuery::of(request.task_id) };
        tasks::check(&*self.service, query).await.map(drop)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.tool_changes();
        tokio::spawn(async move {
            while changes.next().await.is_some()
                && context.peer.notify_tool_list_changed().await.is_ok()
            {}
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.tool_changes().take_until(Box::pin(context.cancelled()));
        while changes.next().await.is_some() {
            let _ = context.sink().notify_tool_list_changed().await;
        }
        Ok(())
    }
}

fn tool(record: FunctionRecord, has_references: bool) -> Tool {
    let Annotations { title, read_only_hint, destructive_hint, idempotent_hint, open_world_hint } =
        record.annotations;
    let annotations = title
        .map_or_else(ToolAnnotations::new, ToolAnnotations::with_title)
        .read_only(read_only_hint)
        .destructive(destructive_hint)
        .idempotent(idempotent_hint)
        .open_world(open_world_hint);
    let mut schema = record.input_schema.parse();
    if has_references {
        references::allow_inside(&mut schema);
    }
    Tool::new(record.name, record.description, schema)
        .with_title(record.title)
        .with_annotations(annotations)
}

/// The answer as MCP clients get it.
pub fn tool_result(answer: Answer) -> CallToolResult {
    let images = answer.images.into_iter().map(|png| ContentBlock::image(png, "image/png"));
    let content = answer.texts.into_iter().map(ContentBlock::text).chain(images).collect();
    let mut result = if answer.is_error {
        CallToolResult::error(content)
    } else {
        CallToolResult::success(content)
    };
    result.structured_content = answer.structured;
    result
}
