# Around every page
nav.skip: 跳到正文
nav.main: 主导航
nav.queue: 待办
nav.tasks: 任务
nav.overview: 概览
nav.sign_out: 退出
nav.language: 语言
nav.theme: 外观
nav.back_to_queue: 返回待办
theme.auto: 跟随系统
theme.light: 浅色
theme.dark: 深色
live.offline: 暂时连不上 Guard，本页内容可能不是最新的。正在自动重试。
quote.original: 查看原始说明（英文）
paging.first: 回到第一页
paging.next: 下一页
list.more: 还有 {n} 项
filter.apply: 筛选
filter.clear: 清除筛选条件
value.empty: 空
label.task: 任务
label.team: 团队
label.kind: 类型
label.system: 系统
label.state: 状态
label.opened: 创建于
label.overdue: 已逾期

# Time. day_layout is a Go time layout.
time.day_layout: 1月2日
time.ago.moment: 刚刚
time.ago.minutes: "{n} 分钟前"
time.ago.hours: "{n} 小时前"
time.ago.days: "{n} 天前"
time.in.moment: 即将
time.in.minutes: "{n} 分钟后"
time.in.hours: "{n} 小时后"
time.in.days: "{n} 天后"

# Signing in
login.title: 登录 Guard
login.lead: 智能体的改动无法自动撤销时，由你来决定如何处理。
login.sso: 使用单位账号登录
login.continue: 以 {name} 的身份继续
login.link_hint: 此链接用于 {tenant}，只能使用一次。
login.ask: 登录需要一次性链接，可请 Guard 的管理员用以下命令生成：

# What the last request did
done.signed_out: 你已退出登录。
done.expired: 登录已过期，刚才的操作没有保存。请重新登录。
done.group_overage: 你已登录，但没有带上所属的组，部分内容可能看不到。你所属的组超过了登录服务能发送的数量（组超额，group overage），请联系管理员。
done.decide: 你的决定已记录。
done.claim: 已由你认领。
done.release: 已退回团队。
done.assign: 已保存。
done.note: 备注已添加。
done.refresh: 已重新查询。
done.undo: 已发起撤销，各步骤的结果见本页。
done.kept: 已处理 {n} 项待办，相关记录保持原样。
done.none_selected: 请先勾选要保持原样的待办。

# States
kind.conflict: 冲突
kind.unknown: 结果未知
kind.denied: 没有权限
kind.failed: 失败
kind.manual: 需人工处理
kind.incomplete: 未完全撤销
kind.outage: 系统不可用
kind.unreadable: 任务无法读取
kind.partial: 部分完成
kind.approval: 审批
task_state.open: 进行中
task_state.completed: 已完成
task_state.compensating: 撤销中
task_state.partial: 待处理
task_state.compensated: 已全部撤销
task_state.resolved: 已人工了结
result.standing: 已生效
result.in_progress: 进行中
result.undoing: 撤销中
result.undone: 已撤销
result.adjusted: 已调整
result.kept: 已保留
result.handled_outside: 已线下处理
result.not_written: 未发生
result.paused: 已暂停
result.unknown: 结果未知
result.attention: 等待决定
result.held: 暂缓，未发送
undo_state.succeeded: 已撤销或调整
undo_state.conflict: 冲突
undo_state.unknown: 结果未知
undo_state.denied: 没有权限
undo_state.failed: 失败
undo_state.manual: 交由人工
undo_state.incomplete: 未完全撤销
undo_state.pending: 等待中
undo_state.skipped: 无需撤销
outcome.sent: 已发送
outcome.applied: 成功
outcome.accepted: 已受理，尚未完成
outcome.conflict: 因冲突被拒绝
outcome.rejected: 被拒绝
outcome.denied: 没有权限
outcome.retry: 未送达
outcome.absent: 未查到
outcome.unknown: 没有明确答复
check.passed: 未发现问题
check.failed: 与预期不符
check.inconclusive: 尚无结论
source.observed: 由 Guard 执行，并收到了系统的答复。
source.read_back: 由 Guard 执行，并在写入后立即读取了记录。
source.verified: 由智能体上报，已经系统核实。
source.reported: 由智能体上报，尚未核实。
source.owner: 由人工确认。
decided.keep: 保持原样
decided.handled_outside: 已线下处理
decided.new_intent: 已发起撤销或调整
decided.confirm_applied: 确认已生效
decided.confirm_not_applied: 确认未生效
decided.redrive: 已重试
decided.approve: 已批准
decided.reject: 已驳回

# The queue
queue.title: 待办事项
queue.lead: 这些事 Guard 不会自行决定，需要有人处理。列表会自动更新。
queue.views: 视图
queue.search: 按任务或记录编号搜索
queue.any_kind: 全部类型
queue.any_system: 全部系统
queue.any_team: 全部团队
queue.select: 全选
queue.selected: 已选 {n} 项
queue.pick: 选择：{what}
queue.keep: 保持原样…
queue.unclaimed: 未认领
queue.due: "{distance}到期"
queue.by_itself: 自动关闭
view.open: 全部待办
view.mine: 我的
view.teams: 我的团队
view.overdue: 已逾期
view.settled: 已处理
empty.open: 没有待办事项
empty.open.help: 当 Guard 无法安全地撤销某项改动时，它会出现在这里。
empty.mine: 没有指派给你的事项
empty.mine.help: 打开一项待办，点击“认领”即可。
empty.teams: 你的团队没有待办
empty.teams.help: 这里只显示属于你所在团队或已上报至该团队的事项，其余请看“全部待办”。
empty.overdue: 没有逾期事项
empty.overdue.help: 超过处理期限的待办会出现在这里。
empty.settled: 还没有处理过的事项
empty.settled.help: 处理完的待办会留在这里，并记有处理人和理由。
empty.filtered: 没有符合条件的结果
empty.filtered.help: 搜索时请输入完整编号，并注意大小写。
empty.no_grant: 你还没有查看权限
empty.no_grant.help: 请管理员为 {name} 开通查看和处理待办的权限。
empty.tasks: 没有可显示的任务
empty.tasks.help: 智能体在你有权查看的系统里做出改动后，任务就会出现在这里。

# A handoff's headline and explanation, by cause
headline.edited: "{object} 在智能体写入后又被修改过"
headline.incomplete: "{object} 未能完全撤销"
headline.later_write: 另一个任务随后修改了 {object}
headline.refused: "{object} 当前的状态不允许撤销"
headline.undo_unknown: "{object} 的撤销是否已生效？"
headline.write_unknown: “{step}”是否已在 {system} 生效？
headline.no_grant: "{requester} 无权撤销 {object}"
headline.system_denied: "{system} 不允许 Guard 撤销 {object}"
headline.rejected: "{object} 的撤销被拒绝"
headline.undelivered: "{object} 的撤销请求未能送达"
headline.not_confirmed: "{object} 的撤销没有生效"
headline.step_stopped: 任务 {task} 停在了“{step}”这一步
headline.irreversible: “{step}”无法自动撤回
headline.unproven: 智能体对 {object} 的改动无法核实
headline.needs_owner: 撤销 {object} 需要人工审核
headline.contradiction: "{object} 有了新情况，需要重新确认"
headline.idle: 任务 {task} 迟迟没有结束
headline.dead_letter: 来自 {system} 的一条消息无法处理
headline.unauthorized: 有人在没有权限的情况下要求撤销任务 {task} 的操作
headline.outage: "{system} 已长时间不可用"
headline.unreadable: 任务 {object} 的记录无法读取
headline.partial: 任务 {task} 有部分步骤需要决定
headline.approval: "{agent} 请求批准 {operation}"
headline.held_failed: 任务 {task} 完成时，“{step}”没有成功
headline.uncontrolled: "{agent} 没有等待，自行执行了“{step}”"
why.edited: 此时撤销可能会抹掉后来的修改，所以 Guard 没有改动这条记录。
why.incomplete: "{system} 接受了撤销请求，但结果与预期不符。Guard 不会把它算作已撤销。"
why.later_write: 后来有另一个任务通过 Guard 写入了这条记录，那次改动仍然有效。先撤销这一次可能会抹掉它，所以 Guard 没有改动这条记录。
why.refused: 只有当 {system} 中的记录满足特定条件时才能撤销，而现在条件已不满足。记录没有被改动。
why.undo_unknown: Guard 已发出撤销请求，但 {system} 一直没有明确答复。撤销可能已生效，也可能没有，Guard 不会猜测。请到该系统中核对。
why.write_unknown: "{system} 一直没有明确答复。这次改动可能已生效，也可能没有，Guard 不会猜测。请到该系统中核对。"
why.no_grant: "{requester} 没有撤销 {system} 中改动的权限，因此记录没有被改动。"
why.system_denied: "{system} 拒绝了 Guard 所用的账号，记录没有被改动。可能需要管理员恢复其权限。"
why.rejected: 撤销请求已送达 {system}，但被拒绝。记录没有被改动。
why.undelivered: Guard 未能把撤销请求送达 {system}，现已停止重试。记录没有被改动。
why.not_confirmed: 撤销请求已发往 {system}，当时没有明确答复，后经确认并未生效。
why.step_stopped: 这一步未能在 {system} 生效，接下来怎么做需要人工决定。
why.irreversible: 有些操作（例如已发出的消息）没有自动撤回的办法。如需补救，只能由人来做。
why.unproven: Guard 只撤销确有证据的改动，而这次没有足够的证据。请你亲自核对记录。
why.needs_owner: Guard 无法确定这次撤销是否安全，因此等待有人核对记录。
why.contradiction: 关于这次改动的最新信息与先前的结论不符，请重新确认。
why.idle: 这个任务已超过期限，既没有完成，也没有人要求撤销。智能体可能中途停止了，它做过的改动仍然有效。
why.dead_letter: Guard 无法识别来自 {system} 的一条消息，已将其搁置。可能需要工程师查看。
why.unauthorized: 该请求已被拒绝，没有撤销任何内容。任务可以照常继续。请决定是否需要撤销它所做的更改。
why.outage: Guard 一直无法连通 {system}。发往它的写入和撤销正在等待；系统恢复响应后会自动继续，此事项也会自动关闭。
why.unreadable: Guard 无法读取或处理某个任务已保存的记录，需要工程师查看。
why.partial: 能安全处理的部分 Guard 都已处理，其余需要人来决定。各部分处理完后，本事项会自动关闭。
why.approval: 这类改动须经 {team} 团队的成员批准后才会发送。
why.held_failed: 这一步暂缓到任务完成时才发送，但届时未能在 {system} 中执行。处理好它之后，任务才能完成。
why.uncontrolled: Guard 本应暂缓这一步，等待批准或任务完成。据智能体上报，它已直接做了改动，Guard 只能记录下来。请决定是否保留。
did.wrote: "{agent} 在 {step} 这一步写入了 {system} 中的 {object}。"
did.changed: "{agent} 在 {step} 这一步修改了 {system} 中的 {object}。"
did.acted: "{agent} 在 {system} 中执行了 {step} 这一步。"
did.reported: 据 {agent} 上报，它在 {step} 这一步写入了 {system} 中的 {object}。
did.tried: "{agent} 请求 {system} 执行 {step} 这一步。"
did.nothing: "{agent} 尝试在 {system} 中执行 {step} 这一步，但没有生效。"
did.asks: "{agent} 请求在 {system} 中执行 {step} 这一步。"
did.task: "{agent} 在任务 {task} 中执行了 {n} 个步骤。"
did.undo_asked: 之后，{requester} 要求撤销，理由是：
did.differs: "{system} 没有按请求保存这些字段：{fields}。"
since.changed: 有 {n} 个字段与智能体留下的值不同。
since.version_only: 记录被再次保存过，但下列字段的值没有变化。
since.same: Guard 没有发现记录有变化。
since.nothing_to_compare: 没有可供比较的旧值，以下是记录的现状。
since.unread: Guard 未能读取 {system} 中的记录，可能是记录已不存在，或系统暂时不可用。
since.unreadable: 这里没有可供 Guard 读取的记录，因此无法判断。
since.outdated: 最近一次查询没有成功，这些值可能已过时。
since.undo_taken: Guard 已发出撤销请求，随后核对了结果。
since.unrestored: 未能恢复：{fields}。
since.new_object: 记录已重新创建，但编号变成了 {new}。

# A handoff's page
handoff.did: 智能体做了什么？
handoff.since: 此后有什么变化？
handoff.why: Guard 为什么停下？
handoff.paused: 哪些步骤被暂停了？
handoff.can: 我可以怎么做？
handoff.effects: 确认后会发生什么
handoff.members: 哪些事需要决定？
handoff.all_members: 在待办中查看全部 {n} 项
handoff.paused.none: 没有其他步骤在等待。
handoff.paused.saga: 流程“{name}”停在这一步，后续步骤尚未执行。
handoff.standing: 之前已生效的步骤
handoff.paused.some: 本任务还有 {n} 项撤销在等待决定。
handoff.unknown: 结果尚不明确
handoff.done: 本任务中已了结的步骤
handoff.held: 暂缓的步骤
handoff.group: 查看本任务的全部待办
handoff.see_task: 查看整个任务
handoff.later_task: 查看后来的任务 {task}
handoff.typed: 你刚才填写的内容
handoff.read_only: 你可以查看此事项，但无权处理。它由 {team} 团队负责。
handoff.self_asked: 这次撤销由你发起，须由 {team} 团队的其他人来决定。你可以给他们留一条备注。
handoff.unknown_first: 有一个步骤的结果仍然未知。请先处理它，之后即可一并决定其余部分。
handoff.one_by_one: 你无权一并决定所有部分。请逐项打开，查看可以做什么。
approval.asked: 智能体请求做什么？
approval.change: 会改变什么？
approval.compared: 下表是 {system} 中的 {object}，以及将要发送的值。
approval.removes: 这会从 {system} 中删除 {object}。
approval.unread: Guard 未能读取 {system} 中的 {object}，无法对比这项改动。现在可以驳回，但要读到记录之后才能批准。
approval.expires: 过期后，无论是否批准都不会发送。此请求 {distance}过期：
approval.self_asked: 这项改动由你发起，须由 {team} 团队的其他人来决定。
approval.not_yours: 你可以查看此请求，但无权决定。须由 {team} 团队中有处理权限的成员来决定。
origin.title: 为谁而做，缘由是什么？
origin.help: 以下内容由智能体提供，Guard 未作核实。
origin.on_behalf_of: 委托人
diff.field: 字段
diff.before: 之前
diff.written: 智能体写入
diff.now: 现在
diff.then: 处理时
diff.changed: 有变化
diff.unrestored: 未恢复
diff.part: 附属数据
diff.became: 变为
diff.would_become: 将变为
diff.proposed: 请求写入
proposal.changed: 有变化
proposal.removed: 删除
diff.others: 另有 {n} 个字段没有变化
diff.read: 上次查询：
diff.refresh: 重新查询
diff.open: 在 {system} 中打开
proof.title: 回执与发送记录
proof.action: 智能体的改动
proof.intent: 撤销请求
proof.handoff: 本事项
proof.id: 编号
proof.type: 操作
proof.input: 请求内容
proof.source: 证据来源
proof.version: 写入后的版本
proof.no_version: 未知
proof.expected: 预期版本
proof.current: 当前版本
proof.risk: 已接受的风险
proof.remarks: 说明
proof.attempts: 发送记录
proof.no_attempts: Guard 没有发送过请求。
proof.receipt: 回执
proof.truncated: 答复内容过长，只保留了开头部分。
proof.reason: Guard 日志
own.title: 由谁负责
own.assignee: 处理人
own.you: 你
own.nobody: 暂无
own.claim: 认领
own.release: 退回
own.escalated: 已上报至
own.due: 处理期限
own.due.same: 不变
own.change: 转交或延期
own.save: 保存
notes.title: 备注
notes.label: 给同事留一条备注
notes.add: 添加备注
outcome.title: 已处理
outcome.by_itself: 已没有需要决定的事，本事项自动关闭。
outcome.unapproved: 请求过期或撤回之前，没有人作出决定。
outcome.remaining: 暂停的撤销
outcome.step: 该步骤现状
outcome.task: 任务现状
outcome.again: Guard 再次停下，并新建了一项待办。
outcome.see_new: 查看新的待办
outcome.next: 下一项待办

# Decisions
option.keep.title: 保持原样
option.keep.summary: 不撤销，也不做任何改动。
option.keep.effect: 不会向 {system} 发送任何请求。{object} 保持原样，本事项随即关闭。
option.keep.confirm: 确认保持原样
option.approve.title: 批准
option.approve.summary: 允许进行这项改动。
option.approve.effect: Guard 会把这个请求原样发送给 {system}，且只执行一次。如果这一步还要等待任务完成或其他步骤，则在那之后发送。
option.approve.confirm: 确认批准
option.reject.title: 驳回
option.reject.summary: 不允许这项改动。
option.reject.effect: 不会向 {system} 发送任何请求，依赖这一步的暂缓步骤也会被放弃。智能体可以看到你填写的理由。
option.reject.confirm: 确认驳回
option.leave_unsent.title: 跳过这一步
option.leave_unsent.summary: 没有这一步，任务也可以结束。
option.leave_unsent.effect: 不再重试 {step} 这一步。任务之前的改动仍然有效。
option.leave_unsent.confirm: 确认跳过
option.keep_task.title: 其余保持原样
option.keep_task.summary: 相关记录保持现在的样子。
option.keep_task.effect: 任务 {task} 中等待这项决定的记录都保持原样；已撤销的部分不会恢复。
option.keep_task.confirm: 确认保持原样
option.dismiss.title: 关闭此通知
option.dismiss.summary: 你已知悉。
option.dismiss.effect: 本事项随即关闭，其他一切不变；正在等待的工作会继续等待。
option.dismiss.confirm: 确认关闭
option.drop_message.title: 丢弃这条消息
option.drop_message.summary: 不再需要处理它。
option.drop_message.effect: 这条消息不会再被处理，本事项随即关闭。
option.drop_message.confirm: 确认丢弃
option.handled_outside.title: 我已线下处理
option.handled_outside.summary: 登记在 Guard 之外所做的处理。
option.handled_outside.effect: Guard 不会为此发送任何请求，只记录你填写的凭据，本事项随即关闭。
option.handled_outside.confirm: 标记为已处理
option.undo.title: 现在撤销（{name}）
option.undo.summary: 撤回智能体的这次改动。
option.undo.effect: Guard 将以你的权限，对 {system} 中的 {object} 执行 {name}。
option.undo.confirm: 确认撤销
option.adjust.title: 改为调整（{name}）
option.adjust.summary: 按你的要求修改记录。
option.adjust.effect: Guard 将以你的权限，对 {system} 中的 {object} 执行 {name}。
option.adjust.confirm: 确认调整
option.undo_task.title: 撤销整个任务
option.undo_task.summary: 撤回它做过的所有改动。
option.undo_task.effect: Guard 会从后往前撤销任务 {task} 的各项改动；无法安全撤销的，会生成新的待办。
option.undo_task.confirm: 确认撤销任务
option.confirm_applied.title: 已经生效
option.confirm_applied.summary: 你在系统中查到了这次改动。
option.confirm_applied.effect: "{step} 将按你的确认记为已生效，任务继续进行。如果已有人要求撤销，接下来会处理撤销。"
option.confirm_applied.confirm: 确认已生效
option.confirm_not_applied.title: 没有生效
option.confirm_not_applied.summary: 你已核对，系统中没有这次改动。
option.confirm_not_applied.effect: "{step} 将记为未发生，也不会重发。如果 {system} 之后给出相反的答复，任务会重新打开。"
option.confirm_not_applied.confirm: 确认未生效
option.undo_applied.title: 已经撤销
option.undo_applied.summary: 你在系统中查到撤销已生效。
option.undo_applied.effect: "{object} 将按你的确认记为已撤销，等待它的其他撤销会继续执行。"
option.undo_applied.confirm: 确认已撤销
option.undo_not_applied.title: 没有撤销
option.undo_not_applied.summary: 你已核对，智能体的改动仍然存在。
option.undo_not_applied.effect: 这次撤销将记为失败，随后会生成新的待办，你可以选择重试或保留 {object}。
option.undo_not_applied.confirm: 确认未撤销
option.redrive.title: 重试
option.redrive.summary: 导致失败的问题已经解决。
option.redrive.effect: Guard 会以原来的条件和权限，向 {system} 重发同一个请求。如果再次失败，会生成新的待办。
option.redrive.confirm: 确认重试
option.ask_again.title: 再向系统查询一次
option.ask_again.summary: 系统现在也许能给出答复。
option.ask_again.effect: Guard 会向 {system} 查询该请求的结果，只有在不会重复生效时才重发。如果仍无答复，会生成新的待办。
option.ask_again.confirm: 确认查询
option.reread_message.title: 重新处理
option.reread_message.summary: 问题已经解决。
option.reread_message.effect: Guard 会再次读取这条消息。如果仍然无法处理，本事项保持不变。
option.reread_message.confirm: 确认重新处理
effect.saga.keep: 流程就此结束。之前的步骤仍然有效，后续步骤不再执行。
effect.saga.handled_outside: "{step} 将记为已完成，流程会继续执行后续步骤。"
effect.saga.confirm_not_applied: 流程会视这一步为被拒绝，并按其设置改用备选方案、撤销之前的步骤，或再次交由人工决定。
effect.saga.redrive: 如果这一步生效，流程会继续执行后续步骤。
effect.overrides: 这可能会覆盖表格中标出的后续修改。
effect.pinned: 只针对你现在看到的这份记录；如果它在此之前再次被修改，则不会写入。
effect.unchecked: "{system} 自身不做任何校验。Guard 会在发送前再读一次记录，如有变化就停下；但恰好发生在这次读取与写入之间的修改会被覆盖。"
effect.releases: 成功之后，因它而暂停的撤销会继续执行。
effect.held_follow: 成功后，排在它后面的暂缓步骤会依次发送。
effect.drops_held: 本任务暂缓的步骤会被放弃，不再发送。只有完成任务才会发送它们。
effect.approve_again: 须先由 {team} 团队重新批准。

# Forms
field.reason: 理由
field.reason.hint: 写一句话，留作记录
field.reference: 凭据
field.reference.hint: 工单号、订单号或单据编号
field.remaining: 暂停中的撤销怎么办？
field.object: 记录编号
field.object.hint: 填写后，日后才能撤销
field.version: 改动后的版本号
field.version.hint: 仅在系统明确显示时填写
field.input: 详细内容
field.optional: 选填
field.choose: 请选择…
field.yes: 是
field.no: 否
field.lines: 每行一项
field.json: JSON 格式
field.between: "{min} 到 {max} 之间"
field.at_least: 不小于 {min}
field.at_most: 不大于 {max}
remaining.continue: 继续撤销
remaining.continue.hint: Guard 会立即撤销这些步骤。
remaining.keep: 一并保留
remaining.keep.hint: 这些记录也保持原样。
field.remaining_held: 排在它后面的暂缓步骤怎么办？
remaining_held.continue: 继续发送
remaining_held.continue.hint: Guard 会立即依次发送。
remaining_held.keep: 全部放弃
remaining_held.keep.hint: 这些步骤不再发送。
field_error.missing: 此项必填。
field_error.integer: 请输入整数，例如 3。
field_error.number: 请输入数字，例如 12.50。
field_error.json: 这不是有效的 JSON。
field_error.refused: 不能使用这个值。

# Keeping a selection
keep.title: 批量保持原样
keep.lead: 请核对列表，再填写一个共同的理由。
keep.effect: "{n} 项待办将关闭，相关记录保持原样。"
keep.effect.partial: “部分完成”的事项会连同该任务的所有待办一并保留。
keep.effect.step_stopped: 停在某一步的流程将就此结束，后续步骤不再执行。
keep.effect.dead_letter: 无法使用的消息将被丢弃。
keep.confirm: 确认保留这 {n} 项
keep.some: 已处理 {n} 项，下列事项未处理
keep.some.help: 下面显示的是最新情况，请核对后再确认。
keep.others: 不在本次处理之列
keep.others.help: 这些事项已经处理过、结果未知，或你无权决定。审批，以及会发送或放弃暂缓步骤的事项，须在各自的页面上处理。

# Tasks
tasks.lead: 智能体做过的每项工作，最新的排在前面。
tasks.search: 按任务编号搜索
tasks.object: 记录编号
tasks.any_state: 全部状态
task.title: 任务 {task}
task.by: 发起者
task.saga: 流程
task.completing: 已请求完成，仍有暂缓步骤
task.preview: 预览撤销
task.decide: 去处理
task.undo_step: 撤销…
remark.tolerated: "{fields} 后来的变化不妨碍这次撤销，理由是：{why}"
remark.unverified: "{system} 接受了撤销请求，但 Guard 未能核实结果。"
remark.unchecked: "{system} 执行这次撤销时，自身没有做任何校验。"
remark.held.completion: 任务完成时发送。
remark.held.approval: 正在等待批准。
remark.held.dependency: 正在等待它所依赖的步骤。
remark.dropped: 曾被暂缓，后已放弃，从未发送。
task.graph: 步骤之间的依赖
task.graph.help: 撤销逆着箭头进行，从最后一步退回到第一步。
task.graph.alt: 步骤关系图。下方的列表列出了相同的步骤和状态。
task.graph.too_big: 步骤太多，无法绘图。可在下方列表中按状态筛选。
task.no_steps: 这个任务没有你可以查看的步骤。
task.steps: 步骤
task.all: 全部
task.timeline: 时间线
task.timeline.more: 显示全部细节
task.timeline.less: 只看要点
undo.title: 撤销任务 {task}
undo.lead: 这只是预览，确认之前不会有任何改动。
undo.order: 按撤销顺序排列
undo.tolerates: 部分后续变化不会阻止这次撤销。
undo.automatic: 将撤销 {n} 个步骤（除非记录在此之前被修改）。
undo.open: 有 {n} 个步骤暂时无法判断，只有在安全时才会撤销。
undo.for_people: 有 {n} 个步骤保持不变，等待人工决定。
undo.four_eyes: 撤销由你发起，因此须由其他同事来做这个决定。
undo.dropped: 有 {n} 个暂缓的步骤会被放弃，不再发送。
undo.confirm: 确认撤销
undo.nothing: 这里已没有可撤销的内容。
undo.forbidden: 你无权撤销这个任务，可请管理员开通权限。
outlook.undo: 将被撤销
outlook.undo.help: 没有发现障碍。
outlook.conflict: 冲突
outlook.conflict.help: 记录已变化，需人工决定。
outlook.irreversible: 无法撤销
outlook.irreversible.help: 没有撤回的办法，需人工决定。
outlook.manual: 需人工处理
outlook.manual.help: 未经审核，撤销并不安全。
outlook.denied: 没有权限
outlook.denied.help: 你无权撤销这个系统中的改动。
outlook.paused: 将暂停
outlook.paused.help: 要等另一个步骤先处理完。
outlook.unsettled: 尚未结束
outlook.unsettled.help: Guard 会等到结果明确。
outlook.unchecked: 未能核对
outlook.unchecked.help: 刚才未能读取这条记录。
outlook.not_written: 未发生
outlook.not_written.help: 无需撤销。
outlook.dropped: 将被放弃
outlook.dropped.help: 这一步仍在暂缓，不会再发送。
outlook.done: 已了结
outlook.done.help: 此前已撤销或已有决定。
outlook.handed_off: 已交人工
outlook.handed_off.help: 以对应待办的决定为准。

# The timeline
event.action.recorded: 步骤已登记
event.action.pending: 步骤等待执行
event.action.succeeded: 步骤已生效
event.action.unknown: 步骤结果未知
event.action.conflict: 步骤遇到冲突
event.action.denied: 步骤没有权限
event.action.failed: 步骤失败
event.action.manual: 步骤需人工处理
event.action.held: 步骤已暂缓
event.action.skipped: 暂缓的步骤已放弃
event.intent.recorded: 已请求撤销
event.intent.pending: 撤销等待执行
event.intent.released: 开始撤销
event.intent.succeeded: 撤销或调整已生效
event.intent.unknown: 撤销结果未知
event.intent.conflict: 撤销遇到冲突
event.intent.denied: 撤销没有权限
event.intent.failed: 撤销失败
event.intent.manual: 撤销交由人工
event.intent.incomplete: 撤销未完全生效
event.intent.skipped: 无需撤销
event.evidence.checked: 已核对证据
event.read.finished: 已读取记录
event.attempt.started: 请求已发出
event.attempt.finished: 请求已结束
event.lookup.finished: 已向系统查询结果
event.check.finished: 已核对撤销结果
event.task.open: 任务进行中
event.task.completed: 任务已完成
event.task.compensating: 任务撤销中
event.task.partial: 任务待处理
event.task.compensated: 任务已全部撤销
event.task.resolved: 任务已人工了结
event.task.compensation_requested: 已请求撤销任务
event.task.completion_requested: 已请求完成任务
event.task.reopened: 任务重新打开
event.task.concluded: 任务已结束
event.handoff.opened: 已转交人工
event.handoff.updated: 待办已更新
event.handoff.overdue: 已发出逾期提醒
event.handoff.closed: 待办已处理
event.access.denied: 有请求因无权限被拒绝

# The overview
overview.lead: 你有权查看的各系统中，撤销的处理情况。
overview.period: 时间范围
overview.days: "{n} 天"
overview.open: 当前待办
overview.undone: 近 {n} 天撤销或调整
overview.stopped: 近 {n} 天转交人工
overview.outcomes: 每日撤销结果
overview.outcomes.help: 按发起日期统计撤销请求及其现状。
overview.outcomes.none: 这段时间内没有撤销请求。
overview.waiting: 各团队待办及等待时长
overview.waiting.help: 各团队的待办已经等了多久。
overview.by_system: 各系统的待办
overview.by_system.help: 近 {n} 天产生的待办。
overview.by_system.none: 这段时间内没有系统需要人工介入。
overview.capped: 数量超出了统计上限，实际数字不低于图中所示。
overview.table: 以表格显示
age.hours: 4 小时以内
age.day: 4 至 24 小时
age.week: 1 至 7 天
age.older: 超过一周

# Errors: by a refusal's code, else by its status
error.handoff_changed: 在你查看期间，情况有了变化
error.handoff_changed.help: 刚才的操作没有执行。页面已更新为最新情况，你填写的内容仍在，请核对后再确认。
error.handoff_closed: 此事项已被处理
error.handoff_closed.help: 你提交的内容没有生效，处理结果见本页。
error.stale_preview: 预览之后情况有了变化
error.stale_preview.help: 没有撤销任何内容。以下是新的预览，你填写的内容仍在。
error.claimed: 同事刚刚认领了此事项
error.claimed.help: 请与对方沟通，或把它转交给自己。
error.incomplete: 有内容未填或填写有误
error.incomplete.help: 刚才的操作没有执行。请修改标出的字段后再确认。
error.not_offered: 你不能做这个决定
error.not_offered.help: 刚才的操作没有执行。页面上列出了你现在可以做的事。
error.unreviewed: 需要先读取记录
error.unreviewed.help: Guard 只会改动你看过的记录，但这条记录未能读取。请点击“重新查询”，或线下处理。
error.approval_expired: 此请求已过期
error.approval_expired.help: 没有发送任何内容。智能体需要重新发起请求。
error.forged_form: 表单已失效
error.forged_form.help: 刚才的操作没有执行。请返回并刷新页面后重试。
error.suspended: 你的访问已被暂停
error.suspended.help: 请联系管理员恢复。
error.not_found: 找不到这个页面
error.not_found.help: 链接可能有误，或者你没有查看权限。
error.pass_invalid: 链接已使用或已过期
error.pass_invalid.help: 每个链接只能使用一次，半小时内有效。请重新获取。
error.sso_unavailable: 无法连接登录服务
error.sso_unavailable.help: 请稍后重试；如果一直如此，请联系管理员。
error.sso_expired: 登录已超时，或不是在此浏览器发起的
error.sso_expired.help: 请重新登录。
error.sso_refused: 登录没有成功
error.sso_refused.help: 请重试；如果一直如此，管理员可在 Guard 的日志中查看原因。
error.sso_claims: 你的账号尚未接入 Guard
error.sso_claims.help: 登录服务提供的身份或归属信息不符合 Guard 的配置，管理员可在 Guard 的日志中查看原因。
error.group_overage: 登录服务没有提供你所属的组
error.group_overage.help: 你所属的组超过了它能发送的数量（组超额，group overage）。请管理员将其设置为只发送分配给该应用的组。
error.400: 无法处理这个请求
error.400.help: 刚才的操作没有执行，请返回后重试。
error.403: 你没有这项权限
error.403.help: 可请管理员为你开通。
error.409: 现在无法这样做
error.409.help: 刚才的操作没有执行。
error.410: 这些记录已不再保存
error.410.help: 该任务已超过 Guard 的保存期限。
error.422: 填写的内容不符合要求
error.422.help: 刚才的操作没有执行，请修改后再确认。
error.500: Guard 出错了
error.500.help: 请刷新页面查看现状；如果一直如此，请联系管理员。
error.503: Guard 暂时不可用
error.503.help: 请稍等片刻，再刷新页面查看现状。
